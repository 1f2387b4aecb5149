import type { Locator } from 'playwright-core';

export type FieldKind = 'editor' | 'input' | 'textarea';

interface FieldState {
  kind: FieldKind;
  text: string;
  /** Why the field would not get what is typed now. */
  obstacle?: string;
}

/** With `focus`, it first focuses the field, which for a label's words is not the match itself. */
export async function readField(field: Locator, { focus = false } = {}): Promise<FieldState> {
  return field.evaluateAll(([match], focus): FieldState => {
    const element = match?.matches('input, textarea, :read-write')
      ? match
      : (match?.closest('label')?.control ?? match);
    if (!element) return { kind: 'input', text: '', obstacle: 'the field was gone' };
    const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
    // Playwright says what is wrong with anything else.
    if (!isField && !(element instanceof HTMLElement && element.isContentEditable)) {
      return { kind: 'input', text: '' };
    }

    if (focus && isField) element.focus();
    const active = (element.getRootNode() as Document | ShadowRoot).activeElement;
    const inEditor = active instanceof HTMLElement && active.isContentEditable && active.contains(element);
    let obstacle: string | undefined;
    if (element.matches(':disabled') || element.closest('[aria-disabled=true]')) {
      obstacle = 'the field was still disabled';
    } else if (isField && element.readOnly) {
      obstacle = 'the field was still read-only. If it opens a picker, click it and choose there';
    } else if (active !== element && !inEditor) {
      const dialog = document.querySelector(':modal');
      const other = active && active !== document.body && `${active.localName}${active.id && `#${active.id}`}`;
      if (dialog && !dialog.contains(element)) obstacle = 'a modal dialog was still open. Close that first';
      else if (element.closest('[inert]')) obstacle = 'the field was still inert. Close what lies over it first';
      else if (other) obstacle = `the page still moved the focus to ${other}. Fill that, or close what it lies in`;
      else obstacle = 'the field still did not keep the focus';
    }

    if (element instanceof HTMLInputElement) return { kind: 'input', text: element.value, obstacle };
    if (isField) return { kind: 'textarea', text: element.value, obstacle };
    // Not innerText, which leaves out the emoji that an editor draws as images.
    let text = '';
    const nodes = document.createTreeWalker(element, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
      if (node instanceof Text) text += node.data;
      else if (node instanceof HTMLImageElement) text += node.alt;
      else if (/^(BR|P|DIV|LI|H\d|PRE|BLOCKQUOTE)$/.test(node.nodeName) && !text.endsWith('\n')) text += '\n';
    }
    return { kind: 'editor', text, obstacle };
  }, focus);
}
