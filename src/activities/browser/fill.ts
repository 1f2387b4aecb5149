import type { Locator } from 'playwright-core';
import { poll } from '../../project/system/poll.ts';
import { ENABLED } from './find-element.ts';
import { type FieldKind, readField } from './read-field.ts';
import type { RunningAction } from './running-action.ts';

/** How long an editor gets to draw what it was given. */
const REDRAW_MS = 1000;
/** An editor that is still starting up may drop the first try. */
const TRIES = 3;

/** Replaces what a field or a rich-text editor holds, and checks that it then holds `text`. */
export async function fill(running: RunningAction, field: Locator, text: string): Promise<void> {
  let held = '';
  for (let tries = 0; tries < TRIES; tries++) {
    const kind = await takeFocus(running, field);
    const holds = (wanted: string) => {
      const matches = async () => {
        held = kind === 'input' ? await field.inputValue(withGrace(running)) : (await readField(field)).text;
        return comparable(kind, held) === comparable(kind, wanted);
      };
      return poll(matches, Math.min(REDRAW_MS, running.limits.timeout), running.signal);
    };
    running.signal.throwIfAborted();
    running.onInput();
    if (kind === 'editor') {
      await clearEditor(running);
      if (!(await holds(''))) continue;
      if (text) await insertIntoEditor(running, field, text);
    } else {
      await field.fill(text, withGrace(running));
    }
    if (await holds(text)) return;
  }
  const type = await field.getAttribute('type', withGrace(running));
  const advice = /^(date|time)/.test(type ?? '')
    ? 'Write a date as 2026-01-31, a time as 14:30 and both as 2026-01-31T14:30, whatever the page shows.'
    : 'If it takes only keystrokes, click it and give each character a "press".';
  // Only sizes are told: a part of a secret would not be masked.
  throw new Error(
    `The field does not hold the text: it was given ${[...text].length} characters and has ` +
      `${[...held.trim()].length}. The page may limit or rewrite what is typed there. ${advice}`,
  );
}

/** A last look may pass the deadline, so that the failure tells what was wrong rather than that time ran out. */
const withGrace = ({ limits }: RunningAction) => ({ ...limits, timeout: limits.timeout + REDRAW_MS });

/** Playwright's `fill` types wherever the focus is: behind a modal dialog, a password would land in the dialog's field. */
async function takeFocus(running: RunningAction, field: Locator): Promise<FieldKind> {
  let obstacle: string | undefined;
  const kind = await running.poll(async (): Promise<FieldKind | false> => {
    await field.focus(withGrace(running));
    // Most inputs need no `readField`, which first loads 350 kB of Playwright into the page.
    if (await field.and(running.page.locator(`input:focus:not([readonly])${ENABLED}`)).count()) return 'input';
    const state = await readField(field, { focus: true });
    obstacle = state.obstacle;
    return !obstacle && state.kind;
  });
  if (!kind) throw new Error(`Nothing was typed, since after ${running.allowed} ${obstacle}.`);
  return kind;
}

/** Real keys, because an editor keeps its own model and ignores changes made to its DOM. */
async function clearEditor({ page, signal }: RunningAction): Promise<void> {
  await page.keyboard.press('ControlOrMeta+a');
  signal.throwIfAborted();
  await page.keyboard.press('Backspace');
}

/** Several lines go in as a paste: Enter could send the message, and Draft.js breaks on a typed line break. */
async function insertIntoEditor(running: RunningAction, editor: Locator, text: string): Promise<void> {
  const pasted =
    /[\r\n]/.test(text) &&
    (await editor.evaluateAll(([element], pastedText) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', pastedText);
      const paste = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true });
      element?.dispatchEvent(paste);
      // Quill 1 moves the focus away to catch a real paste.
      if (!paste.defaultPrevented && element instanceof HTMLElement) element.focus();
      return paste.defaultPrevented;
    }, text));
  running.signal.throwIfAborted();
  if (!pasted) await running.page.keyboard.insertText(text);
}

/** Leaves out what a field may fairly change: an editor its spacing, an input the marks and case of its mask. */
function comparable(kind: FieldKind, text: string): string {
  const plain = text.normalize().replace(/\r\n?/g, '\n');
  if (kind === 'textarea') return plain;
  if (kind === 'input') return plain.replace(/[\s()+,./:-]/g, '').toLowerCase();
  return plain
    .replace(/\u200b|\ufeff|\ufe0f/g, '')
    .replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' '))
    .trim();
}
