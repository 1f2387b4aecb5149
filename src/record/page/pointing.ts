import { ancestorsOf, isVisible } from '../../project/chrome/page-reader/elements.ts';
import { rememberInPage } from '../../project/chrome/page-reader/fingerprint.ts';
import { isControl, roleOf } from '../../project/chrome/page-reader/roles.ts';
import { isUsersDoing, type Listeners, reconsider, report, reportUnrecorded, targetOf } from './channel.ts';
import { fieldAt, isKeyCatcher } from './fields.ts';
import { hoversFor } from './hover-menus.ts';
import { endGesture, noteScene, watchClick } from './scene.ts';
import { endSpell } from './typing.ts';

const DRAG_PIXELS = 10;
/** Their own `input` event says what was chosen. */
const CHOICE = 'select, option, input:is([type=checkbox], [type=radio], [type=file], [type=range], [type=color])';

/** The press of the mouse's button that is under way, if it was reported as a click. */
let pressed: { element: Element; target: ReturnType<typeof targetOf>; x: number; y: number } | undefined;
/** The last control that was clicked, which stands for a file input that is hidden. */
let lastClicked: ReturnType<typeof targetOf> | undefined;
/** The files that were chosen last, whose paths pawl is about to ask Chrome for. */
export let chosenFiles: FileList | null = null;

export const pointingListeners: Listeners = {
  // A menu may act on this event and be gone by the `click`.
  pointerdown: (event, aim) => {
    pressed = undefined;
    if (event.button === 2 || isOnScrollbar(event, aim)) return;
    if (event.button !== 0 || event.ctrlKey || event.metaKey)
      return reportUnrecorded('a click with the wheel or with Ctrl');
    if (aim.matches('canvas')) return reportUnrecorded('a click at a place in a drawing');
    const target = click(clickableAt(aim));
    if (target) pressed = { element: aim, target, x: event.clientX, y: event.clientY };
  },
  pointerup: (event) => {
    if (pressed && Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) > DRAG_PIXELS) drag(event);
    pressed = undefined;
  },
  drop: (event) => {
    if (event.dataTransfer?.files.length && !pressed)
      reportUnrecorded("a dropped file. Use the page's button for files");
    else drag(event);
    pressed = undefined;
  },
  click: (event, aim) => {
    // Enter in a field also clicks its form's button, which then does not have the focus.
    if (event.detail === 0 && aim.matches(':focus')) click(aim);
  },
  dblclick: (_, aim) => lastClicked && !fieldAt(aim) && reconsider('double'),
  contextmenu: (event) => setTimeout(() => event.defaultPrevented && reportUnrecorded('a right click')),
  // Arrow keys move the focus to the next radio button.
  input: (_, aim) => (isUsersDoing(aim) || aim.matches('[type=radio]:focus')) && choose(aim),
};

const isOnScrollbar = ({ offsetX, offsetY }: PointerEvent, { clientWidth, clientHeight }: Element) =>
  clientWidth > 0 && (offsetX > clientWidth + 2 || offsetY > clientHeight + 2);

const looksClickable = (element: Element) =>
  getComputedStyle(element).cursor === 'pointer' || element.matches('[onclick], [draggable=true]');

/** The control that the pointer is on, and not its icon or its caption. */
export function clickableAt(aim: Element): Element {
  const line = [aim, ...ancestorsOf(aim)];
  const control = fieldAt(aim) ?? line.find((element) => isControl(element) || element.matches('a, label'));
  return control ?? line.find((element) => !(element instanceof SVGElement) || element.matches('g, text')) ?? aim;
}

/** Reports a click, unless the element's own event says more. Yields its target if it did. */
function click(element: Element) {
  const labelled = element instanceof HTMLLabelElement ? element.control : undefined;
  lastClicked = undefined;
  endSpell(element);
  endGesture();
  if ((labelled ?? element).matches(`${CHOICE}, :disabled`) || element.matches('html, body')) return;
  for (const target of hoversFor(element)) report({ verb: 'hover', target });
  const isField = Boolean(fieldAt(labelled ?? element) ?? isKeyCatcher(element));
  const target = targetOf(element, { withoutText: isField });
  if (/^(checkbox|radio|switch)$/.test(roleOf(element) ?? '')) {
    report({ verb: 'check', target, checked: roleOf(element) === 'radio' || element.ariaChecked !== 'true' });
    return;
  }
  const on = isField ? 'field' : isControl(element) ? 'control' : looksClickable(element) ? 'other' : 'idle';
  const scene = noteScene({ isInField: isField });
  report({ verb: 'click', target, scene, on }, rememberInPage([element]));
  watchClick(element, scene.pageText);
  lastClicked = target;
  return target;
}

function drag({ clientX, clientY, type }: MouseEvent): void {
  if (!pressed) return;
  const { element, target } = pressed;
  const under = document.elementsFromPoint(clientX, clientY);
  const selectsText = fieldAt(element) || (type !== 'drop' && document.getSelection()?.isCollapsed === false);
  // A hand that slips on a button still clicks it.
  if (!selectsText && isControl(clickableAt(element)) && under.includes(clickableAt(element))) return;
  endGesture();
  reconsider('no-gesture');
  const followsPointer = (other: Element) =>
    other.closest('[class*=dragg i], [class*=ghost i]') || element.contains(other);
  const place = under.find((other) => !followsPointer(other));
  if (place && !selectsText) report({ verb: 'drag', target, to: targetOf(place) });
}

function choose(element: Element): void {
  if (!element.matches('select, input:is([type=checkbox], [type=radio])')) return;
  endSpell(element);
  endGesture();
  const target = targetOf(element);
  const seen = rememberInPage([element]);
  if (element instanceof HTMLInputElement) report({ verb: 'check', target, checked: element.checked }, seen);
  if (!(element instanceof HTMLSelectElement)) return;
  const options = [...element.selectedOptions].map(({ label, value }) => ({ label, value }));
  report({ verb: 'select', target, options }, seen);
}

/** Reports the files that an input is given. pawl also calls this for an input that the page has made on the spot. */
export function watchFileInput(input: HTMLInputElement): void {
  input.addEventListener('change', hearFiles, { capture: true });
}

function hearFiles(this: HTMLInputElement, { isTrusted }: Event): void {
  if (isTrusted) upload(this);
}

function upload(input: HTMLInputElement): void {
  endSpell();
  endGesture();
  const opener = isVisible(input) ? undefined : lastClicked;
  if (opener) reconsider('no-gesture');
  lastClicked = undefined;
  const copy = new DataTransfer();
  // The page may empty the input before pawl has asked.
  for (const file of input.files ?? []) copy.items.add(file);
  chosenFiles = copy.files;
  report({ verb: 'upload', target: opener ?? targetOf(input), files: [...chosenFiles].map(({ name }) => name) });
}
