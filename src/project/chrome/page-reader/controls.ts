import type { OneTarget } from '../locate.ts';
import { ancestorsOf, elementsIn, isVisible, oneLine, parentOf } from './elements.ts';
import { isSeen, seenText } from './lists/parts.ts';
import { pathTo } from './lists/row-selector.ts';
import { rowsOfLists } from './lists.ts';
import { type Naming, nameElement } from './name-element.ts';
import { isControl, roleOf } from './roles.ts';

export interface PageControl {
  /** The action that works it. */
  verb: 'click' | 'fill' | 'check' | 'select' | 'upload';
  target: OneTarget;
  /** What it shows, if its target does not say. */
  shows?: string;
  /** The first labels of a `select`. */
  options?: string[];
  password?: true;
  disabled?: true;
}

const MAX_CONTROLS = 200;
const MAX_OPTIONS = 20;
/** A longer list shows the controls of its first row for all. */
const FEW_ROWS = 5;
const BUTTON = 'input:is([type=submit], [type=button], [type=image], [type=reset])';
const TYPED = `textarea, [contenteditable]:read-write, input:not(${BUTTON}, [type=checkbox], [type=radio], [type=hidden])`;

/** The controls that a person could work now, in the page's order, and how many more there are. */
export function listControls(naming: Naming): { controls: PageControl[]; leftOut: number } {
  const all = elementsIn().filter(isWorkable);
  const controlsIn = (row: Element) => all.filter((control) => row.contains(control));
  const repeated = rowsOfLists()
    .filter((rows) => rows.length > FEW_ROWS && controlsIn(rows[0]).length > 1)
    .flatMap((rows) => rows.slice(1).flatMap(controlsIn));
  const own = all.filter((control) => !repeated.includes(control));
  // Where there are too many, the last links give way.
  const spare = new Set(
    own
      .filter((control) => roleOf(control) === 'link')
      .reverse()
      .slice(0, Math.max(0, own.length - MAX_CONTROLS)),
  );
  const kept = own.filter((control) => !spare.has(control)).slice(0, MAX_CONTROLS);
  return { controls: kept.map((control) => describeControl(control, naming)), leftOut: all.length - kept.length };
}

function isWorkable(element: Element): boolean {
  if (element.matches('option') || parentOf(element)?.matches(':read-write')) return false;
  // A page that draws these itself hides the real ones.
  if (element.matches('input[type=file]')) return parentOf(element)?.checkVisibility() ?? false;
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type))
    return [element, ...(element.labels ?? [])].some(isVisible);
  if (!isVisible(element) || !isSeen(element)) return false;
  return isControl(element) || element.matches('body:read-write') || onlyLooksClickable(element);
}

/** Many pages have a plain element for a button, and only the pointer's shape tells. */
function onlyLooksClickable(element: Element): boolean {
  const hasHand = (one?: Element) => one !== undefined && getComputedStyle(one).cursor === 'pointer';
  if (!hasHand(element) || hasHand(parentOf(element)) || element.matches('label')) return false;
  return (
    !ancestorsOf(element).some(isControl) && !elementsIn(element).some((inner) => isControl(inner) && isVisible(inner))
  );
}

export function describeControl(element: Element, naming: Naming): PageControl {
  const verb = verbFor(element);
  const named = nameElement(element, { ...naming, withoutText: verb !== 'click' });
  const target = tellsWhatWasTyped(named) ? pathTo(element) : named;
  const text = verb === 'click' ? oneLine(seenText(element)) : '';
  const shows = typeof target === 'string' && !target.includes(text) && !tellsWhatWasTyped(text) && text;
  const options = element instanceof HTMLSelectElement && [...element.options].map(({ label }) => label);
  return {
    verb,
    target,
    ...(shows && { shows }),
    ...(options && { options: options.slice(0, MAX_OPTIONS) }),
    ...(element.matches('input[type=password]') && { password: true }),
    ...(element.matches(':disabled, [aria-disabled=true]') && { disabled: true }),
  };
}

function verbFor(element: Element): PageControl['verb'] {
  if (element.matches('select')) return 'select';
  if (element.matches('input[type=file]')) return 'upload';
  if (/^(checkbox|radio|switch)$/.test(roleOf(element) ?? '')) return 'check';
  return element.matches(`:is(${TYPED}, :read-write):not([readonly])`) ? 'fill' : 'click';
}

/** A name takes in the value of a field that its label holds, and a row is told by any text in it. */
function tellsWhatWasTyped(said: OneTarget): boolean {
  const words = typeof said === 'string' ? said.replace(/\\(.)/g, '$1') : Object.values(said).join('\n');
  return elementsIn()
    .filter((field) => field.matches(TYPED) && (!field.matches('input') || isPartOfName(field)))
    .flatMap((field) => [
      (field as HTMLInputElement).value ?? '',
      ...[field, ...elementsIn(field)].map((part) => part.textContent ?? ''),
    ])
    .map(oneLine)
    .some((value) => value.length > 2 && words.includes(value));
}

function isPartOfName(field: Element): boolean {
  const isCited = (id: string | null) =>
    id && (field.getRootNode() as ParentNode).querySelector(`[aria-labelledby~=${CSS.escape(id)}]`);
  const around = ancestorsOf(field);
  return (
    around.some((outer) => outer.matches('label') || isControl(outer)) ||
    [field, ...around].some((one) => isCited(one.getAttribute('id')))
  );
}
