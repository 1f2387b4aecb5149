import { type Remembered, rememberInPage } from '../../project/chrome/page-reader/fingerprint.ts';
import { isControl, nameOf } from '../../project/chrome/page-reader/roles.ts';
import type { PageGesture } from '../messages.ts';
import { isUsersDoing, type Listeners, reconsider, report, reportUnrecorded, targetOf } from './channel.ts';
import { fieldAt, idOf, isDigitBox, isEditor, isKeyCatcher, purposeOf, textIn } from './fields.ts';
import { endGesture, isNewField, noteScene } from './scene.ts';

/** The typing into one field between two other gestures. */
interface Spell {
  fill: Extract<PageGesture, { verb: 'fill' }>;
  /** The field as it was ahead of the typing. */
  element: Remembered | null;
  /** The field, and the blocks that Enter has made after it. */
  blocks: Element[];
  /** The size of the last block when Enter was pressed, until it is known whether that made a line or sent the text. */
  sizeAtEnter?: number;
}

/** Editors that take a key themselves draw it within this time. */
const REDRAW_MS = 60;
const EDITING_KEY = /^([acvxyz]|Arrow\w+|Backspace|Delete|Home|End)$/i;
const MODIFIER = /^(Control|Meta|Alt|AltGraph|Shift|CapsLock|Dead|Process|Unidentified)$/;

let spell: Spell | undefined;
/** Where the focus will be when the recording is played. */
let lastWorked: Element | undefined;
let lastObstructed: Element | undefined;

export const typingListeners: Listeners = {
  keydown,
  beforeinput: (event, aim) => {
    if (event.inputType.startsWith('format')) reportUnrecorded('bold, italics and other formatting');
    // The line that Enter makes is not there yet.
    else if (spell?.sizeAtEnter === undefined) typeAt(aim);
  },
  input: (_, aim) => {
    if (isUsersDoing(aim) || aim.matches(':autofill')) typeAt(aim, { isLate: true });
    reportText();
  },
  cut: (_, aim) => typeAt(aim),
  paste: (event, aim) => {
    if (event.clipboardData?.files.length) reportUnrecorded('a pasted picture or file');
    else typeAt(aim);
  },
};

/** Ends the typing, as another gesture begins at `element`. */
export function endSpell(element?: Element): void {
  settleEnter();
  reportText();
  spell = undefined;
  lastWorked = element ?? lastWorked;
}

/** @param isLate The field holds the text already, as after autofill. */
function typeAt(aim: Element, { isLate = false } = {}): void {
  const obstacle = obstacleAt(aim);
  if (obstacle && lastObstructed !== aim) reportUnrecorded(obstacle);
  lastObstructed = obstacle ? aim : undefined;
  const field = fieldAt(aim);
  if (!field || obstacle) return;
  settleEnter();
  if (spell?.blocks.includes(field)) spell.fill.purpose = surer(spell.fill.purpose, field);
  else startSpell(field, isLate ? '' : textIn(field));
  setTimeout(reportText, REDRAW_MS);
}

function obstacleAt(aim: Element): string | undefined {
  if (isKeyCatcher(aim)) return 'typing in a code editor that draws its own text';
  return isDigitBox(aim) ? 'a code with a box for each digit. Log in before you record' : undefined;
}

const surer = (purpose: Spell['fill']['purpose'], field: Element) => (purpose === 'line' ? purposeOf(field) : purpose);

function startSpell(field: Element, before: string): void {
  endSpell(field);
  endGesture();
  // An editor that fills its frame is named by the frame.
  const target = field === document.body ? 'body' : targetOf(field, { withoutText: true });
  const label = nameOf(field) || field.getAttribute('name') || field.getAttribute('id') || '';
  const purpose = purposeOf(field);
  const id = String(Math.random());
  spell = {
    element: field === document.body ? null : rememberInPage([field]),
    blocks: [field],
    fill: {
      verb: 'fill',
      target,
      spell: id,
      field: idOf(field),
      text: before,
      before,
      label,
      purpose,
      isNew: isNewField(field),
    },
  };
}

function reportText(): void {
  if (!spell || spell.sizeAtEnter !== undefined || !spell.blocks[0]?.isConnected) return;
  const text = spell.blocks
    .filter((block) => block.isConnected)
    .map(textIn)
    .join('\n\n');
  if (text === spell.fill.text) return;
  spell.fill.text = text;
  report(spell.fill, spell.element);
}

const sizeOf = (field: Element) => (isEditor(field) ? field.innerHTML : textIn(field)).length;

/** Takes back the press of Enter if it has only made a new line or block. */
function settleEnter(): void {
  const last = spell?.blocks.at(-1);
  if (!spell || !last || spell.sizeAtEnter === undefined) return;
  const active = (last.getRootNode() as Document | ShadowRoot).activeElement;
  const block = active && isEditor(active) && active.previousElementSibling === last ? active : undefined;
  if (!block && sizeOf(last) <= spell.sizeAtEnter) {
    spell = undefined;
    return;
  }
  if (block) spell.blocks.push(block);
  spell.sizeAtEnter = undefined;
  reconsider('no-gesture');
}

function keydown(event: KeyboardEvent, aim: Element): void {
  const { key, ctrlKey, metaKey, altKey, shiftKey, isComposing } = event;
  if (!key || MODIFIER.test(key) || isComposing || key === 'Tab') return;
  const field = fieldAt(aim) ?? (isKeyCatcher(aim) ? aim : undefined);
  // AltGr and a Mac's Option key make characters.
  const isChord = metaKey || (ctrlKey && !altKey) || (altKey && !field);
  if (field && isChord && /^[biu]$/.test(key) && isEditor(field)) {
    reportUnrecorded('bold, italics and other formatting');
  } else if (field && !isCommand(event, field, isChord)) {
    typeAt(aim);
  } else if (field || isShortcut(event, aim, isChord)) {
    const held = { Control: ctrlKey, Meta: metaKey, Alt: altKey, Shift: shiftKey && (isChord || key.length > 1) };
    const names = Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? name : []));
    // The mouse does what Enter does on a control that the page has made itself, and needs no focus.
    if (!field && /^(Enter| )$/.test(key) && !isChord && isControl(aim)) clickByKey(aim);
    else press([...names, key === ' ' ? 'Space' : key].join('+'), field);
  }
}

/** Whether a key in a field does something else than edit its text. */
function isCommand({ key, shiftKey }: KeyboardEvent, field: Element, isChord: boolean): boolean {
  if (isChord) return !EDITING_KEY.test(key);
  const isOneLine = field instanceof HTMLInputElement;
  const picksSuggestion = isOneLine && /^Arrow(Up|Down)$/.test(key) && /^(text|search)$/.test(field.type);
  return key === 'Escape' || (key === 'Enter' && (isOneLine || !shiftKey)) || picksSuggestion;
}

/** Keys that scroll, that belong to the browser, or that work a control whose own event is recorded, are none. */
function isShortcut({ key }: KeyboardEvent, aim: Element, isChord: boolean): boolean {
  if (isChord) return !/^([acflnrtw0-9+=-]|Arrow\w+)$/i.test(key);
  if (aim.matches('select, input') || /^(F\d+|Page\w+|Home|End)$/.test(key)) return false;
  if (key === 'Enter' || key === ' ')
    return !aim.matches('a[href], button, summary') && (key !== ' ' || aim !== document.body);
  return !key.startsWith('Arrow') || aim.matches('[role]');
}

function clickByKey(control: Element): void {
  endSpell(control);
  endGesture();
  report({ verb: 'click', target: targetOf(control), on: 'control', scene: noteScene() });
}

function press(key: string, field: Element | undefined): void {
  if (field && field !== lastWorked && !spell?.blocks.includes(field)) {
    endSpell(field);
    report({ verb: 'click', target: targetOf(field, { withoutText: true }), on: 'other' });
  }
  settleEnter();
  const mayMakeLine = key === 'Enter' && field && !(field instanceof HTMLInputElement);
  if (mayMakeLine && !spell) startSpell(field, textIn(field));
  if (mayMakeLine) reportText();
  else endSpell();
  endGesture();
  report({ verb: 'press', key, scene: noteScene() });
  if (!mayMakeLine || !spell) return;
  const pressedIn = spell;
  pressedIn.sizeAtEnter = sizeOf(field);
  setTimeout(() => spell === pressedIn && settleEnter(), REDRAW_MS);
}
