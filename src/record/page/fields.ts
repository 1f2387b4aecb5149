import { editorText, pasteFormOf } from '../../activities/browser/read-field.ts';
import { ancestorsOf, elementsIn, isVisible } from '../../project/chrome/page-reader/elements.ts';
import { nameOf, roleOf } from '../../project/chrome/page-reader/roles.ts';
import { type Purpose, purposeByName } from '../purposes.ts';

const TEXT_INPUT =
  'textarea, input:not([type=checkbox], [type=radio], [type=file], [type=submit], [type=button], [type=image], [type=reset], [type=hidden])';

/** A "show password" button makes a password field a text field. */
const formerPasswords = new WeakSet<Node>();

export function watchPasswordFields(): void {
  const note = ({ target, oldValue }: MutationRecord) => oldValue === 'password' && formerPasswords.add(target);
  const options = { subtree: true, attributeFilter: ['type'], attributeOldValue: true };
  new MutationObserver((changes) => changes.forEach(note)).observe(document, options);
}

export const isEditor = (element: Element) => element instanceof HTMLElement && element.isContentEditable;

/** The field or the editor that takes what is typed at this element. */
export function fieldAt(element: Element): Element | undefined {
  if (element.matches(TEXT_INPUT)) return element;
  if (!isEditor(element)) return undefined;
  return [element, ...ancestorsOf(element)].find((outer) => outer.matches('[contenteditable], body'));
}

export const visibleFields = () =>
  elementsIn().filter(
    (element) => element.matches(`${TEXT_INPUT}, [contenteditable]:read-write`) && isVisible(element),
  );

export function textIn(field: Element): string {
  if (!isEditor(field)) return (field as HTMLInputElement).value;
  const text = editorText(field, pasteFormOf(field) === 'paragraphs' ? '\n' : '');
  return text
    .replace(/[\ufeff\u200b]/g, '')
    .replaceAll('\u00a0', ' ')
    .trimEnd();
}

export function purposeOf(field: Element): Purpose {
  const named = purposeByName([nameOf(field), field.getAttribute('name'), field.getAttribute('id')].join('\n'));
  if (!(field instanceof HTMLInputElement)) return named === 'password' ? named : 'lines';
  const { type, autocomplete } = field;
  if (/one-time-code/.test(autocomplete) || named === 'code') return 'code';
  if (/current-password/.test(autocomplete)) return 'login-password';
  if (type === 'password') formerPasswords.add(field);
  if (formerPasswords.has(field) || /password|cc-(number|csc)/.test(autocomplete)) return 'password';
  return named ?? (roleOf(field) === 'searchbox' ? 'search' : 'line');
}

/** A code that is typed so has no one field for `totp`, and its digits must not be kept. */
export const isDigitBox = (field: Element) =>
  field.matches('input[maxlength="1"]') && document.querySelectorAll('input[maxlength="1"]').length > 3;

const fieldIds = new WeakMap<Element, string>();

export function idOf(field: Element): string {
  fieldIds.set(field, fieldIds.get(field) ?? String(Math.random()));
  return fieldIds.get(field) ?? '';
}

/** Such editors draw their text themselves, and take keys through a box that does not hold it. */
export const isKeyCatcher = (element: Element) =>
  Boolean('editContext' in element && element.editContext) ||
  (element.matches('textarea') && element.closest('.monaco-editor, .CodeMirror, .ace_editor, .xterm') !== null);
