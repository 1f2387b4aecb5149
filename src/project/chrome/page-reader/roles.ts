import { computeAccessibleName, getRole } from 'dom-accessibility-api';
import { ancestorsOf, oneLine, textOf } from './elements.ts';

const CONTROL_ROLES = new Set(
  `button link textbox searchbox combobox listbox checkbox radio switch slider spinbutton tab option treeitem
  menuitem menuitemcheckbox menuitemradio`.split(/\s+/),
);

/** The ARIA role, where Playwright's and the standard's differ as Playwright has it. */
export function roleOf(element: Element): string | undefined {
  const role = getRole(element) ?? undefined;
  if (role === 'presentation' || role === 'none') return undefined;
  if (role || !(element instanceof HTMLInputElement) || element.type === 'hidden') return role;
  return element.type === 'file' ? 'button' : 'textbox';
}

/** The accessible name. */
export function nameOf(element: Element): string {
  const name = computeAccessibleName(element, { computedStyleSupportsPseudoElements: true });
  return oneLine(name || (element.matches('input, textarea') && element.getAttribute('placeholder')) || '');
}

/** The texts by which `{label}` finds an element. */
export function labelsOf(element: Element): string[] {
  const root = element.getRootNode() as Document | ShadowRoot;
  const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  const named = ids.flatMap((id) => root.getElementById(id) ?? []);
  if (named.length > 0) return named.map(textOf);
  const own = element.getAttribute('aria-label')?.trim();
  if (own) return [oneLine(own)];
  // A form's `labels` is its field of that name.
  return element instanceof HTMLFormElement ? [] : [...((element as HTMLInputElement).labels ?? [])].map(textOf);
}

/** Whether a person would work this element itself, and not something around it. */
export const isControl = (element: Element) =>
  CONTROL_ROLES.has(roleOf(element) ?? '') || element.matches('summary, [contenteditable]:read-write');

/** A role finds nothing that is hidden from screen readers. */
export const isAriaHidden = (element: Element) =>
  [element, ...ancestorsOf(element)].some((outer) => outer.getAttribute('aria-hidden') === 'true');
