import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Verb } from '../../formats/native/browser-actions.ts';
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

/** `response` is not among these: `Responses` performs it, having begun to listen before the action ahead of it. */
type PageVerb = Exclude<Verb, 'response'>;

/** A performer yields what the action's `as` receives. If it yields nothing, a page that it led to is waited for. */
const PERFORMERS: { [V in PageVerb]: (scope: ActionScope, action: Action<V>) => Promise<Value> | Promise<void> } = {
  open,
  click: async (scope, { click }) => (await findElement(scope, click)).click(scope.limits),
  hover: async (scope, { hover }) => (await findElement(scope, hover)).hover(scope.limits),
  fill: (scope, { fill, text }) => fillTarget(scope, fill, text),
  // Unlike the keyboard's, a locator's press waits for the navigation that it starts. The focus stays put.
  press: ({ page, limits }, { press }) => page.locator(':root').first().press(press, limits),
  select,
  upload,
  download,
  waitFor,
  scroll,
  extract,
  snapshot,
  screenshot,
  eval: evaluate,
};

export async function perform<V extends PageVerb>(scope: ActionScope, action: Action<V> & { verb: V }): Promise<Value> {
  const value = await PERFORMERS[action.verb as V](scope, action);
  if (value === undefined) await scope.page.waitForLoadState('domcontentloaded', scope.limits);
  return value ?? null;
}

async function waitFor(scope: ActionScope, { waitFor: target, state = 'visible' }: Action<'waitFor'>): Promise<null> {
  await { visible: findElement, hidden: waitUntilHidden, enabled: waitUntilEnabled }[state](scope, target);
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
