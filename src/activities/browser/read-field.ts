import { inPage, type Matches } from '../../project/chrome/in-page.ts';

export type FieldKind = 'editor' | 'input' | 'textarea';

/**
 * How an editor takes several lines by paste: as plain `text`, as HTML with a paragraph for each of its `lines`, or as
 * HTML whose `paragraphs` are parted by blank lines.
 */
export type PasteForm = 'text' | 'lines' | 'paragraphs';

export interface FieldState {
  kind: FieldKind;
  text: string;
  /** For an editor: its text with a blank line between each two paragraphs. */
  spacedText?: string;
  pasteForm?: PasteForm;
  /** The editor has spread a paste over blocks beside the field, so `text` is that of all its blocks. */
  isSpread?: boolean;
  /** Whether this is the element that was focused under that `id`, and not another that the target matches now. */
  isSame?: boolean;
  /** The ids under which this element has been focused before. */
  formerIds?: number[];
  isGone?: true;
  isPassword?: boolean;
  hasFocus?: boolean;
  /** The field has been focused with all its text selected, so that what is entered replaces that. */
  isSelected?: boolean;
  /** Why the field would not get what is typed now. */
  obstacle?: string;
}

/** A field that has been given a text. */
export interface Filled {
  field: Matches;
  id: number;
  text: string;
  /** When the filling began, by `performance.now()`. */
  at: number;
  /** What it held ahead of that, and afterwards. */
  before: string;
  after: FieldState;
}

interface Reading {
  /** Names the field from the reading that focuses it on. */
  id: number;
  focus?: boolean;
  /** With `focus`, also select the text of a field that takes any text. */
  select?: boolean;
  /** Follow the caret, if a paste has taken it out of the field. */
  afterPaste?: boolean;
}

let lastId = 0;
export const newFieldId = () => ++lastId;

export const readField = (field: Matches, reading: Reading) =>
  inPage(field, readInPage, reading, [
    findInPage,
    obstacleTo,
    pasteFormOf,
    editorText,
    namesOf,
    activeBeside,
    isEditor,
  ]);

/* The functions below run in the page. */

/** What the page's isolated world remembers of a field that pawl has focused. */
interface Known {
  element: Element;
  names: string;
  ancestors: Element[];
  /** The element that holds all the blocks that a paste has made. */
  spread?: Element;
}

function readInPage([match]: Element[], reading: Reading): FieldState {
  const { element, isSame, isSpread, formerIds } = findInPage(match, reading);
  if (!element?.isConnected) return { kind: 'input', text: '', isGone: true, obstacle: 'the field was gone' };
  const active = activeBeside(element);
  const hasFocus = document.hasFocus() && (active === element || (isEditor(active) && active.contains(element)));
  const state = { isSame, formerIds, hasFocus, obstacle: obstacleTo(element, hasFocus) };

  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    const { type, value: text } = element;
    const isSelected = reading.select && !state.obstacle && /^(text|search|url|tel|password|textarea)$/.test(type);
    if (isSelected) element.select();
    return { ...state, kind: type === 'textarea' ? type : 'input', text, isSelected, isPassword: type === 'password' };
  }
  // Playwright says what is wrong with anything else.
  if (!isSpread && !isEditor(element)) return { kind: 'input', text: '' };
  const [text, spacedText] = [editorText(element, ''), editorText(element, '\n')];
  return { ...state, kind: 'editor', text, spacedText, pasteForm: pasteFormOf(element), isSpread };
}

/** From plain text ProseMirror drops blank lines, WordPress makes Markdown, and TinyMCE waits for a real paste. */
export function pasteFormOf(editor: Element): PasteForm {
  if (editor.closest('.ProseMirror')) return 'lines';
  return editor.closest('.block-editor-rich-text__editable, .mce-content-body') ? 'paragraphs' : 'text';
}

/** The field that was focused under this id if it is still there, or else the one that the match stands for. */
function findInPage(match: Element | undefined, { id, focus, afterPaste }: Reading) {
  const world = globalThis as { knownFields?: Map<number, Known> };
  world.knownFields ??= new Map();
  const known = focus ? undefined : world.knownFields.get(id);
  const isSame = known?.element.isConnected === true && namesOf(known.element) === known.names;
  const inner = () => match?.closest('label')?.control ?? match?.querySelector('[contenteditable]:read-write');
  let element = isSame ? known.element : match?.matches('input, textarea, :read-write') ? match : (inner() ?? match);

  if (focus && element instanceof HTMLElement) {
    const [root, before] = [element.getRootNode() as Document | ShadowRoot, activeBeside(element)];
    element.focus();
    // A block editor's placeholder makes way for a real block when it gets the focus.
    const after = root.activeElement;
    if (!element.isConnected && after !== before && isEditor(after)) element = after;
    const ancestors = [];
    for (let outer = element.parentElement; outer; outer = outer.parentElement) ancestors.push(outer);
    world.knownFields.set(id, { element, names: namesOf(element), ancestors });
    for (const old of [...world.knownFields.keys()].slice(0, -500)) world.knownFields.delete(old);
  }
  const caret = document.getSelection()?.anchorNode;
  if (afterPaste && known && caret && !(isSame && known.element.contains(caret))) {
    known.spread = known.ancestors.find((outer) => outer.isConnected && outer.contains(caret));
  }
  if (known?.spread?.isConnected) return { element: known.spread, isSame: true, isSpread: true };
  const former = [...world.knownFields].filter(([other, one]) => other !== id && one.element === element);
  return { element, isSame, isSpread: false, formerIds: former.map(([other]) => other) };
}

function obstacleTo(field: Element, hasFocus: boolean): string | undefined {
  if (field.matches(':disabled') || field.closest('[aria-disabled=true]')) return 'the field was still disabled';
  if (field.matches('input[readonly], textarea[readonly]')) {
    return 'the field was still read-only. If it opens a picker, click it and choose there';
  }
  if (hasFocus) return undefined;
  const [dialog, active] = [document.querySelector(':modal'), activeBeside(field)];
  if (dialog && !dialog.contains(field)) return 'a modal dialog was still open. Close that first';
  if (field.closest('[inert]')) return 'the field was still inert. Close what lies over it first';
  if (!active || active === field || active === document.body) return 'the field still did not keep the focus';
  const other = `${active.localName}${active.id && `#${active.id}`}`;
  return `the page still moved the focus to ${other}. Fill that, or close what it lies in`;
}

/** Not innerText, which leaves out the emoji that an editor draws as images. */
export function editorText(editor: Element, paragraphEnd: string): string {
  let text = '';
  const endLine = () => {
    if (text !== '' && !text.endsWith('\n')) text += '\n';
  };
  const visit = (node: Node) => {
    if (node instanceof Text) text += node.data;
    else if (node instanceof HTMLImageElement) text += node.alt;
    else if (node.nodeName === 'BR') text += '\n';
    if (!(node instanceof Element) || node.matches('[aria-hidden=true]')) return;
    const isBlock = /^(P|DIV|LI|H\d|PRE|BLOCKQUOTE)$/.test(node.nodeName);
    if (isBlock) endLine();
    for (const child of node.childNodes) visit(child);
    if (isBlock) endLine();
    if (node.nodeName === 'P') text += paragraphEnd;
  };
  for (const child of editor.childNodes) visit(child);
  return text;
}

/** A form with several pages may reuse one element for another field, which then has other names. */
function namesOf(field: Element): string {
  return ['id', 'name', 'placeholder'].map((name) => field.getAttribute(name)).join();
}

function activeBeside(element: Element): Element | null {
  return (element.getRootNode() as Document | ShadowRoot).activeElement;
}

function isEditor(element: unknown): element is HTMLElement {
  return element instanceof HTMLElement && element.isContentEditable;
}
