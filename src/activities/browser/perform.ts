import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Verb } from '../../formats/native/browser-actions.ts';
import type { Value } from '../../protocol/value.ts';
import { saveFile } from '../files/replace-file.ts';
import { resolveGuarded } from '../guarded-path.ts';
import { StepError } from '../step-runner.ts';
import type { Action } from './action.ts';
import { download } from './download.ts';
import { extract } from './extract.ts';
import { fill } from './fill.ts';
import { findElement, waitUntilEnabled, waitUntilHidden } from './find-element.ts';
import type { RunningAction } from './running-action.ts';
import { scroll } from './scroll.ts';
import { statusError } from './traffic.ts';

/** Images and trackers get this long. A page is usable without them, and some never finish. */
const LOAD_PATIENCE_MS = 2000;

/** `response` is not among these: `Responses` performs it, having begun to listen before the action ahead of it. */
type PageVerb = Exclude<Verb, 'response'>;

/** A performer yields what the action's `as` receives. If it yields nothing, a page that it led to is waited for. */
const PERFORMERS: { [V in PageVerb]: (running: RunningAction, action: Action<V>) => Promise<Value> | Promise<void> } = {
  open,
  click: async (running, { click }) => (await findElement(running, click)).click(running.limits),
  hover: async (running, { hover }) => (await findElement(running, hover)).hover(running.limits),
  fill: async (running, { fill: target, text }) => fill(running, await findElement(running, target), text),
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

export async function perform<V extends PageVerb>(
  running: RunningAction,
  action: Action<V> & { verb: V },
): Promise<Value> {
  const value = await PERFORMERS[action.verb as V](running, action);
  if (value === undefined) await running.page.waitForLoadState('domcontentloaded', running.limits);
  return value ?? null;
}

async function waitFor(
  running: RunningAction,
  { waitFor: target, state = 'visible' }: Action<'waitFor'>,
): Promise<null> {
  await { visible: findElement, hidden: waitUntilHidden, enabled: waitUntilEnabled }[state](running, target);
  return null;
}

async function open(running: RunningAction, action: Action<'open'>): Promise<Value> {
  const { page } = running;
  const response = await page.goto(action.open, { ...running.limits, waitUntil: 'domcontentloaded' });
  const status = response?.status() ?? null;
  const expected = status === null || status < 400 || [action.expect?.status].flat().includes(status);
  if (response && !expected) throw statusError(response);
  const timeout = Math.min(LOAD_PATIENCE_MS, running.limits.timeout);
  await page.waitForLoadState('load', { signal: running.signal, timeout }).catch(() => {});
  return { url: page.url(), status };
}

async function select(running: RunningAction, action: Action<'select'>): Promise<void> {
  const list = await findElement(running, action.select);
  running.onInput();
  await list.selectOption(action.value, running.limits);
}

/** The target is a file input, which may be hidden, or a control that opens the file chooser. */
async function upload(running: RunningAction, action: Action<'upload'>): Promise<void> {
  const files = filesToUpload(running, action);
  const element = await findElement(running, action.upload, { visible: false });
  const isInput = await element.evaluateAll(([match]) => match?.matches('input[type=file], label'));
  if (isInput) {
    running.onInput();
    return element.setInputFiles(files, running.limits);
  }
  const [chooser] = await Promise.all([
    running.page.waitForEvent('filechooser', running.limits),
    element.click(running.limits),
  ]);
  await chooser.setFiles(files, running.limits);
}

export function filesToUpload({ context }: RunningAction, action: Action<'upload'>): string[] {
  const files = action.files.map((file) => resolveGuarded(file, context.cwd));
  const missing = files.find((file) => !statSync(file, { throwIfNoEntry: false }));
  if (missing) throw new StepError(`There is no file at ${missing}.`, { code: 'permanent' });
  return files;
}

async function snapshot(running: RunningAction, action: Action<'snapshot'>): Promise<string> {
  const element = await findElement(running, action.snapshot);
  const [tree, passwords] = await Promise.all([
    element.ariaSnapshot(running.limits),
    running.page
      .locator('input[type=password]')
      .evaluateAll((inputs: HTMLInputElement[]) => inputs.map((input) => input.value.replace(/\s+/g, ' ').trim())),
  ]);
  // The tree shows what a password field holds, even one that Chrome filled in.
  const written = passwords.filter(Boolean).flatMap((password) => [JSON.stringify(password), password]);
  return written.reduce((text, password) => text.replaceAll(`: ${password}\n`, ': "***"\n'), `${tree}\n`).trimEnd();
}

async function screenshot(running: RunningAction, action: Action<'screenshot'>): Promise<Value> {
  const path = resolveGuarded(action.screenshot, running.context.cwd);
  const image = await running.page.screenshot({ ...running.limits, type: /\.jpe?g$/i.test(path) ? 'jpeg' : 'png' });
  await saveFile(path, (draft) => writeFile(draft, image));
  return { path };
}

/** `args` travels as a JSON string, so that no value can become code. */
async function evaluate({ page, onInput }: RunningAction, { eval: source, args }: Action<'eval'>): Promise<Value> {
  const argument = args === undefined ? '' : `JSON.parse(${JSON.stringify(JSON.stringify(args))})`;
  onInput();
  const result = await page.evaluate(
    `((given) => typeof given === 'function' ? given(${argument}) : given)(\n${source.replace(/[\s;]+$/, '')}\n)`,
  );
  return JSON.parse(JSON.stringify(result) ?? 'null');
}
