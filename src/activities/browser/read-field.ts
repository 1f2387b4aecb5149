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

export const readField = (field: Matches, reading: Reading) => inPage(field, readInPage, reading);

function readInPage([match]: Element[], { id, focus, select, afterPaste }: Reading): FieldState {
  type Known = { element: Element; names: string; ancestors: Element[]; spread?: Element };
  const memory = globalThis as { knownFields?: Map<number, Known> };
  memory.knownFields ??= new Map();
  const EDITABLE = 'input, textarea, :read-write';
  const namesOf = (one: Element) => ['id', 'name', 'placeholder'].map((name) => one.getAttribute(name)).join();
  const activeIn = (one: Element) => (one.getRootNode() as Document | ShadowRoot).activeElement;
  const isEditor = (one: unknown): one is HTMLElement => one instanceof HTMLElement && one.isContentEditable;

  const known = focus ? undefined : memory.knownFields.get(id);
  const isSame = known?.element.isConnected === true && namesOf(known.element) === known.names;
  let element = isSame
    ? known.element
    : match?.matches(EDITABLE)
      ? match
      : (match?.closest('label')?.control ?? match?.querySelector('[contenteditable]:read-write') ?? match);

  if (focus && element instanceof HTMLElement) {
    const [root, before] = [element.getRootNode() as Document | ShadowRoot, activeIn(element)];
    element.focus();
    // A block editor's placeholder makes way for a real block when it gets the focus.
    if (!element.isConnected && root.activeElement !== before && isEditor(root.activeElement))
      element = root.activeElement;
    const ancestors = [];
    for (let outer = element.parentElement; outer; outer = outer.parentElement) ancestors.push(outer);
    memory.knownFields.set(id, { element, names: namesOf(element), ancestors });
    memory.knownFields.delete(id - 500);
  }
  const caret = document.getSelection()?.anchorNode;
  if (afterPaste && known && caret && !(isSame && known.element.contains(caret))) {
    known.spread = known.ancestors.find((outer) => outer.isConnected && outer.contains(caret));
  }
  const spread = known?.spread?.isConnected ? known.spread : undefined;
  element = spread ?? element;
  if (!element?.isConnected) return { kind: 'input', text: '', isGone: true, obstacle: 'the field was gone' };
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  // Playwright says what is wrong with anything else.
  if (!isField && !spread && !isEditor(element)) return { kind: 'input', text: '' };

  const active = activeIn(element);
  const hasFocus = document.hasFocus() && (active === element || (isEditor(active) && active.contains(element)));
  let obstacle: string | undefined;
  if (element.matches(':disabled') || element.closest('[aria-disabled=true]')) {
    obstacle = 'the field was still disabled';
  } else if (element.matches('input[readonly], textarea[readonly]')) {
    obstacle = 'the field was still read-only. If it opens a picker, click it and choose there';
  } else if (!hasFocus) {
    const dialog = document.querySelector(':modal');
    const other = active && active !== document.body && `${active.localName}${active.id && `#${active.id}`}`;
    if (dialog && !dialog.contains(element)) obstacle = 'a modal dialog was still open. Close that first';
    else if (element.closest('[inert]')) obstacle = 'the field was still inert. Close what lies over it first';
    else if (other && active !== element)
      obstacle = `the page still moved the focus to ${other}. Fill that, or close what it lies in`;
    else obstacle = 'the field still did not keep the focus';
  }
  const isSelected =
    select &&
    !obstacle &&
    isField &&
    /^(text|search|url|tel|password|textarea)$/.test((element as HTMLInputElement).type);
  if (isSelected) (element as HTMLInputElement).select();
  const state = { isSelected, isSame: isSame || spread !== undefined, hasFocus, obstacle };
  if (element instanceof HTMLInputElement) {
    return { ...state, kind: 'input', text: element.value, isPassword: element.type === 'password' };
  }
  if (element instanceof HTMLTextAreaElement) return { ...state, kind: 'textarea', text: element.value };

  // Not innerText, which leaves out the emoji that an editor draws as images.
  const textOf = (paragraphEnd: string) => {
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
    for (const child of element.childNodes) visit(child);
    return text;
  };
  // From plain text ProseMirror drops blank lines, WordPress makes Markdown, and TinyMCE waits for a real paste.
  const takesParagraphs = element.closest('.block-editor-rich-text__editable, .mce-content-body');
  const pasteForm = element.closest('.ProseMirror') ? 'lines' : takesParagraphs ? 'paragraphs' : 'text';
  return {
    ...state,
    kind: 'editor',
    text: textOf(''),
    spacedText: textOf('\n'),
    pasteForm,
    isSpread: spread !== undefined,
  };
}
