import { setTimeout as sleep } from 'node:timers/promises';
import type { Target } from '../../formats/native/schema/evaluated.ts';
import { inPage, type Matches } from '../../project/chrome/in-page.ts';
import { isForeign } from '../../project/chrome/locate.ts';
import { poll } from '../../project/system/poll.ts';
import { StepError } from '../step-runner.ts';
import { clearEditor, copyFromEditor, insertIntoEditor } from './editor-input.ts';
import { findElement } from './find-element.ts';
import { holdsLines, holdsText } from './holds-text.ts';
import { type FieldState, type Filled, newFieldId, readField } from './read-field.ts';
import type { RunningAction } from './running-action.ts';

/** How long an editor gets to draw what it was given. */
const REDRAW_MS = 1000;
/** An editor that is still starting up may drop the first try. */
const TRIES = 3;
/** A one-time code with less time left than this could lapse on its way. */
const CODE_MARGIN_MS = 3000;

/** The field that a target names. That of an `<iframe>` is the editor inside it. */
export async function findField(running: RunningAction, target: Target, forSecret = false): Promise<Matches> {
  const found = await findElement(running, target);
  const tag = await inPage(
    found,
    ([match]) => (match?.matches('[type=password]') ? 'password' : match?.localName),
    null,
  );
  if (tag === 'iframe') {
    const body = found.first.contentFrame().locator('body');
    return { all: body, first: body, root: found.first.contentFrame().locator(':root') };
  }
  if (!isForeign(found.frame) || !(forSecret || tag === 'password')) return found;
  const { origin } = new URL(found.frame.url());
  throw new StepError(
    `The field is in a frame of ${origin}, and a secret goes to another site only if the target names its frame: ` +
      `"iframe[src^='${origin}'] >> SELECTOR".`,
    { code: 'permanent' },
  );
}

/** Replaces what a field or a rich-text editor holds, and checks that it then holds `text`. */
export async function fill(running: RunningAction, field: Matches, text: string): Promise<Filled> {
  const [id, at] = [newFieldId(), performance.now()];
  let state = await takeFocus(running, field, { id, select: true });
  const before = state.text;
  const comesToHold = (wanted: string, afterPaste = false) => {
    const holds = async () => {
      state = await readField(field, { id, afterPaste });
      return holdsText(state, wanted);
    };
    return poll(holds, Math.min(REDRAW_MS, running.limits.timeout), running.signal);
  };
  const filled = () => ({ field, id, text, at, before, after: state });

  for (let tries = 1; ; tries++) {
    running.signal.throwIfAborted();
    running.onInput();
    if (state.kind !== 'editor') {
      // Playwright's `fill` knows dates and numbers, but takes five more round trips.
      await (state.isSelected && text
        ? running.page.keyboard.insertText(text)
        : field.first.fill(text, withGrace(running)));
      if (await comesToHold(text)) return filled();
    } else {
      // In an empty block, "select all" would take in the blocks around it.
      if (!holdsText(state, '')) await clearEditor(running);
      if (await comesToHold('')) {
        if (text) await insertIntoEditor(running, field, text, state.pasteForm ?? 'text');
        if (await comesToHold(text, text.includes('\n'))) return filled();
        if (holdsLines(state, text)) {
          running.warnings.push('An editor has changed the blank lines of the text that it was given.');
          return filled();
        }
        if (state.isSpread) break;
        const whole = state.text.trim() && (await copyFromEditor(running, field));
        if (whole && holdsText({ kind: 'editor', text: whole }, text)) return filled();
      }
    }
    // A field for a barcode sends its text at once and empties itself, and must not get it twice.
    if (holdsText(state, '') && running.fields?.hasSent(filled())) return filled();
    if (tries === TRIES) break;
    state = await takeFocus(running, field, { id, select: true });
  }
  throw await notHeld(running, field, state, text);
}

/** Gives a field keystrokes, after what it holds. */
export async function type(running: RunningAction, field: Matches, text: string): Promise<void> {
  const id = newFieldId();
  const focused = await takeFocus(running, field, { id });
  const { kind, text: before } = focused;
  running.fields?.noteEntry(focused, text);
  const lines = text.split(/\r?\n/);
  if (lines.length > 1 && kind === 'input') {
    throw new StepError('The text has a line break, which would send the form. Use "press" for Enter.', {
      code: 'permanent',
    });
  }
  const { keyboard } = running.page;
  if (/[\p{L}\p{N}]/u.test(before)) await keyboard.press(kind === 'input' ? 'End' : 'ControlOrMeta+End');
  for (const [index, line] of lines.entries()) {
    // Enter by itself may send the message.
    if (index > 0) await keyboard.press('Shift+Enter');
    for (const character of line) {
      running.renew();
      await (character === '\t' ? keyboard.insertText(character) : keyboard.type(character));
    }
  }
  // Keys may move the focus on, as in a code with a box for each digit, or make an editor draw a mention.
  let state: FieldState = { kind, text: before };
  const isTaken = async () => {
    state = await readField(field, { id });
    return kind === 'editor' || !state.hasFocus || holdsText(state, before + text) || holdsText(state, text);
  };
  if (!(await poll(isTaken, REDRAW_MS, running.signal))) {
    const sizes = `it should have ${[...(before + text)].length} characters and has ${[...state.text].length}`;
    throw new Error(
      `The field does not hold the text: ${sizes}. If the page adds to what is typed, as at a line break, use "fill" with "append: true".`,
    );
  }
}

/** The current one-time code for a Base32 secret or an `otpauth://` address. */
export async function oneTimeCode({ signal }: RunningAction, secret: string): Promise<string> {
  const { Secret, TOTP, URI } = await import('otpauth');
  let generator: unknown;
  try {
    generator = secret.startsWith('otpauth:')
      ? URI.parse(secret)
      : new TOTP({ secret: Secret.fromBase32(secret.replace(/[\s-]/g, '')) });
  } catch {
    // The library's message quotes a part of the secret.
  }
  if (!(generator instanceof TOTP) || generator.secret.bytes.length < 10) {
    const advice = "Give it the setup key that the site shows beside its QR code, or that code's otpauth:// address.";
    throw new StepError(`"totp" is no secret for one-time codes. ${advice}`, { code: 'permanent' });
  }
  if (generator.remaining() < CODE_MARGIN_MS) await sleep(generator.remaining() + 1, undefined, { signal });
  return generator.generate();
}

async function notHeld(running: RunningAction, field: Matches, { text: held, isSame }: FieldState, text: string) {
  const type = isSame ? await field.first.getAttribute('type', withGrace(running)) : null;
  const advice = /^(date|time)/.test(type ?? '')
    ? 'Write a date as 2026-01-31, a time as 14:30 and both as 2026-01-31T14:30, whatever the page shows.'
    : 'Write a number as the page does, as in 12,50. If the field takes only keystrokes, use "type".';
  // Only sizes are told: a part of a secret would not be masked.
  return new Error(
    `The field does not hold the text: it was given ${[...text].length} characters and has ` +
      `${[...held.trim()].length}. The page may limit or rewrite what is typed there. ${advice}`,
  );
}

/** A last look may pass the deadline, so that the failure tells what was wrong rather than that time ran out. */
const withGrace = ({ limits }: RunningAction) => ({ ...limits, timeout: limits.timeout + REDRAW_MS });

/** Playwright's `fill` types wherever the focus is: behind a modal dialog, a password would land in the dialog's field. */
async function takeFocus(
  running: RunningAction,
  field: Matches,
  reading: { id: number; select?: true },
): Promise<FieldState> {
  let obstacle: string | undefined;
  const state = await running.poll(async () => {
    const focused = await readField(field, { ...reading, focus: true });
    obstacle = focused.obstacle;
    return !obstacle && focused;
  });
  if (!state) throw new Error(`Nothing was typed, since after ${running.allowed} ${obstacle}.`);
  return state;
}
