import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Value } from '../../protocol/value.ts';
import { resolveGuarded } from '../guarded-path.ts';
import { StepError } from '../step-runner.ts';
import type { Action } from './action-schema.ts';
import type { ActionScope } from './action-scope.ts';
import { download } from './download.ts';
import { extract } from './extract.ts';
import { fillTarget } from './fill.ts';
import { findElement, waitUntilEnabled, waitUntilHidden } from './find-element.ts';
import { saveFile } from './save-file.ts';
import { scroll } from './scroll.ts';
import { statusError } from './traffic.ts';

/** Images and trackers get this long. A page is usable without them, and some never finish. */
const LOAD_PATIENCE_MS = 2000;

/** Carries out one action, and yields what its `as` receives. */
export async function perform(scope: ActionScope, action: Exclude<Action, Action<'response'>>): Promise<Value> {
  const { page } = scope;
  switch (action.verb) {
    case 'open':
      return open(scope, action);
    case 'extract':
      return extract(scope, action);
    case 'download':
      return download(scope, action);
    case 'snapshot':
      return snapshot(scope, action);
    case 'screenshot':
      return screenshot(scope, action);
    case 'eval':
      return evaluate(scope, action);
    case 'click':
      await (await findElement(scope, action.click)).click(scope.limits);
      break;
    case 'fill':
      await fillTarget(scope, action.fill, action.text);
      break;
    case 'press':
      // Unlike the keyboard's, a locator's press waits for the navigation that it starts. The focus stays put.
      await page.locator(':root').first().press(action.press, scope.limits);
      break;
    case 'select':
      await select(scope, action);
      break;
    case 'upload':
      await upload(scope, action);
      break;
    case 'scroll':
      await scroll(scope, action);
      break;
    case 'waitFor':
      if (action.state === 'hidden') await waitUntilHidden(scope, action.waitFor);
      else if (action.state === 'enabled') await waitUntilEnabled(scope, action.waitFor);
      else await findElement(scope, action.waitFor);
      return null;
  }
  await page.waitForLoadState('domcontentloaded', scope.limits);
  return null;
}

async function open(scope: ActionScope, action: Action<'open'>): Promise<Value> {
  const { page } = scope;
  const response = await page.goto(action.open, { ...scope.limits, waitUntil: 'domcontentloaded' });
  const status = response?.status() ?? null;
  const expected = status === null || status < 400 || [action.expect?.status].flat().includes(status);
  if (response && !expected) throw statusError(response);
  const timeout = Math.min(LOAD_PATIENCE_MS, scope.limits.timeout);
  await page.waitForLoadState('load', { signal: scope.signal, timeout }).catch(() => {});
  return { url: page.url(), status };
}

async function select(scope: ActionScope, action: Action<'select'>): Promise<void> {
  const list = await findElement(scope, action.select);
  scope.onInput();
  await list.selectOption(action.value, scope.limits);
}

/** The target is a file input, which may be hidden, or a control that opens the file chooser. */
async function upload(scope: ActionScope, action: Action<'upload'>): Promise<void> {
  const files = filesToUpload(scope, action);
  const element = await findElement(scope, action.upload, { visible: false });
  const isInput = await element.evaluateAll(([match]) => match?.matches('input[type=file], label'));
  if (isInput) {
    scope.onInput();
    return element.setInputFiles(files, scope.limits);
  }
  const [chooser] = await Promise.all([
    scope.page.waitForEvent('filechooser', scope.limits),
    element.click(scope.limits),
  ]);
  await chooser.setFiles(files, scope.limits);
}

export function filesToUpload({ context }: ActionScope, action: Action<'upload'>): string[] {
  const files = action.files.map((file) => resolveGuarded(file, context.cwd));
  const missing = files.find((file) => !statSync(file, { throwIfNoEntry: false }));
  if (missing) throw new StepError(`There is no file at ${missing}.`, { code: 'permanent' });
  return files;
}

async function snapshot(scope: ActionScope, action: Action<'snapshot'>): Promise<string> {
  const element = await findElement(scope, action.snapshot);
  const [tree, passwords] = await Promise.all([
    element.ariaSnapshot(scope.limits),
    scope.page
      .locator('input[type=password]')
      .evaluateAll((inputs: HTMLInputElement[]) => inputs.map((input) => input.value.replace(/\s+/g, ' ').trim())),
  ]);
  // The tree shows what a password field holds, even one that Chrome filled in.
  const written = passwords.filter(Boolean).flatMap((password) => [JSON.stringify(password), password]);
  return written.reduce((text, password) => text.replaceAll(`: ${password}\n`, ': "***"\n'), `${tree}\n`).trimEnd();
}

async function screenshot(scope: ActionScope, action: Action<'screenshot'>): Promise<Value> {
  const path = resolveGuarded(action.screenshot, scope.context.cwd);
  const image = await scope.page.screenshot({ ...scope.limits, type: /\.jpe?g$/i.test(path) ? 'jpeg' : 'png' });
  await saveFile(path, (draft) => writeFile(draft, image));
  return { path };
}

/** `args` travels as a JSON string, so that no value can become code. */
async function evaluate({ page, onInput }: ActionScope, { eval: source, args }: Action<'eval'>): Promise<Value> {
  const argument = args === undefined ? '' : `JSON.parse(${JSON.stringify(JSON.stringify(args))})`;
  onInput();
  const result = await page.evaluate(
    `((given) => typeof given === 'function' ? given(${argument}) : given)(\n${source.replace(/[\s;]+$/, '')}\n)`,
  );
  return JSON.parse(JSON.stringify(result) ?? 'null');
}
