import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Verb } from '../../formats/native/browser-actions.ts';
import { inPage } from '../../project/chrome/in-page.ts';
import { wholeOf } from '../../project/chrome/locate.ts';
import type { Value } from '../../protocol/value.ts';
import { saveFile } from '../files/replace-file.ts';
import { resolveGuarded } from '../guarded-path.ts';
import { StepError } from '../step-runner.ts';
import type { Action } from './action.ts';
import { download } from './download.ts';
import { evaluate } from './evaluate.ts';
import { extract } from './extract.ts';
import { fill, findField, oneTimeCode, type } from './fill.ts';
import { findElement, waitUntilEnabled, waitUntilHidden } from './find-element.ts';
import { open } from './open-page.ts';
import { newFieldId, readField } from './read-field.ts';
import type { RunningAction } from './running-action.ts';
import { scroll } from './scroll.ts';

/** `response` is not among these: `Responses` performs it, having begun to listen before the action ahead of it. */
type PageVerb = Exclude<Verb, 'response'>;

/** A performer yields what the action's `as` receives. If it yields nothing, a page that it led to is waited for. */
const PERFORMERS: { [V in PageVerb]: (running: RunningAction, action: Action<V>) => Promise<Value> | Promise<void> } = {
  open,
  click: async (running, { click, double }) =>
    (await findElement(running, click)).first[double ? 'dblclick' : 'click'](running.limits),
  hover: async (running, { hover }) => (await findElement(running, hover)).first.hover(running.limits),
  fill: fillField,
  type: typeInto,
  check,
  drag,
  // Unlike the keyboard's, a locator's press waits for the navigation that it starts. The focus stays put.
  press: ({ page, limits }, { press }) => wholeOf(page.mainFrame()).first.press(press, limits),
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
  if (state === 'visible') await findElement(running, target, { published: running.fields?.hasUsed });
  else await (state === 'hidden' ? waitUntilHidden : waitUntilEnabled)(running, target);
  return null;
}

async function fillField(
  running: RunningAction,
  { fill: target, text: given, totp, append }: Action<'fill'>,
): Promise<void> {
  const field = await findField(running, target, totp !== undefined || isSecret(running, given));
  const text = totp === undefined ? (given ?? '') : await oneTimeCode(running, totp);
  const held = append ? await readField(field, { id: newFieldId() }) : undefined;
  // To fill a rich editor anew would drop its formatting.
  if (held?.kind === 'editor') return type(running, field, text);
  // One page's text ends in a line break, and the next one's does not.
  const kept = /^\s/.test(text) ? held?.text.trimEnd() : held?.text;
  running.fields?.add(await fill(running, field, kept === '' ? text.trimStart() : (kept ?? '') + text));
}

async function typeInto(running: RunningAction, { type: target, text }: Action<'type'>): Promise<void> {
  const field = await findField(running, target, isSecret(running, text));
  await type(running, field, text);
}

const isSecret = ({ context }: RunningAction, text = '') => context.mask(text) !== text;

/** A page that draws its own box hides the real one, or lays the label over it. */
async function check(running: RunningAction, { check: target, checked = true }: Action<'check'>): Promise<void> {
  const box = await findElement(running, target, { visible: false });
  const isSet = async () => (await box.first.isChecked(running.limits)) === checked;
  if (await isSet()) return;
  const labelled = await inPage(
    box,
    ([match]) => match instanceof HTMLInputElement && match.labels?.length && match.id,
    null,
  );
  const label = box.first
    .locator('xpath=ancestor::label')
    .or(box.root.locator(`label[for=${JSON.stringify(labelled || '')}]`))
    .filter({ visible: true });
  const isBare = await inPage(box, isUnderPointer, null);
  await (isBare || (await label.count()) === 0 ? box.first : label.first()).click(running.limits);
  if (!(await running.poll(isSet)))
    throw new Error(`It was clicked, but is still ${checked ? 'unchecked' : 'checked'}.`);
}

function isUnderPointer([match]: Element[]): boolean {
  if (!match) return false;
  match.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const { x, y, width, height } = match.getBoundingClientRect();
  return width > 1 && (match.getRootNode() as Document).elementFromPoint(x + width / 2, y + height / 2) === match;
}

async function drag(running: RunningAction, action: Action<'drag'>): Promise<void> {
  const [from, to] = [await findElement(running, action.drag), await findElement(running, action.to)];
  // Libraries take a drag for a click unless the mouse moves several times.
  await from.first.dragTo(to.first, { ...running.limits, steps: 10 });
}

async function select(running: RunningAction, action: Action<'select'>): Promise<void> {
  const list = await findElement(running, action.select);
  running.onInput();
  await list.first.selectOption(action.value, running.limits);
}

/** The target is a file input, which may be hidden, or a control that opens the file chooser. */
async function upload(running: RunningAction, action: Action<'upload'>): Promise<void> {
  const files = filesToUpload(running, action);
  const element = await findElement(running, action.upload, { visible: false });
  const isInput = await inPage(element, ([match]) => match?.matches('input[type=file], label'), null);
  if (isInput) {
    running.onInput();
    return element.first.setInputFiles(files, running.limits);
  }
  const [chooser] = await Promise.all([
    running.page.waitForEvent('filechooser', running.limits),
    element.first.click(running.limits),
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
    element.first.ariaSnapshot(running.limits),
    inPage(
      { ...element, all: element.root.locator('input[type=password]') },
      (inputs) => inputs.map((input) => (input as HTMLInputElement).value.replace(/\s+/g, ' ').trim()),
      null,
    ),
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
