import type { Locator } from 'playwright-core';
import type { Target } from '../../plan/browser-actions.ts';
import { withPlainElement } from '../../project/browser/plain-css.ts';
import { poll } from '../../project/browser/poll.ts';
import type { ActionScope } from './action-scope.ts';
import { findElement } from './find-element.ts';

/** How long an editor gets to draw what it was given. */
const REDRAW_MS = 1000;
/** An editor that is still starting up may drop the first try. */
const TRIES = 3;

interface Content {
  kind: 'editor' | 'input' | 'textarea';
  text: string;
}

/** As `fill`, with a shortcut for an ordinary field that is ready now. */
export async function fillTarget(scope: ActionScope, target: Target, text: string): Promise<void> {
  const kind = text && (await withPlainElement(scope.page, target, selectPlainField));
  if (kind) {
    scope.signal.throwIfAborted();
    await scope.page.keyboard.insertText(text);
    const held = await withPlainElement(scope.page, target, (field) => (field as HTMLInputElement).value);
    if (held !== undefined && comparable(kind, held) === comparable(kind, text)) return;
  }
  await fill(scope, await findElement(scope, target), text);
}

/** Selects the text of a field that takes typing, and tells its kind. */
function selectPlainField(field: Element): Content['kind'] | undefined {
  const isInput = field instanceof HTMLInputElement && /^(text|email|password|search|tel|url)$/.test(field.type);
  if (!isInput && !(field instanceof HTMLTextAreaElement)) return undefined;
  if (!field.matches(':read-write') || field.closest('[aria-disabled=true], [aria-readonly=true]')) return undefined;
  field.select();
  field.focus();
  if (document.activeElement === field) return isInput ? 'input' : 'textarea';
}

/** Replaces what a field or a rich-text editor holds, and checks that it then holds `text`. */
export async function fill(scope: ActionScope, field: Locator, text: string): Promise<void> {
  // An input can be read without `evaluateAll`, which first loads 350 kB of Playwright into the page.
  const isInput = (await field.and(scope.page.locator('input')).count()) > 0;
  const read = async (): Promise<Content> =>
    isInput ? { kind: 'input', text: await field.inputValue(scope.limits) } : readField(field);
  let held: Content = isInput ? { kind: 'input', text: '' } : await read();
  const holds = (wanted: string) => {
    const matches = async () => {
      held = await read();
      return comparable(held.kind, held.text) === comparable(held.kind, wanted);
    };
    return poll(matches, Math.min(REDRAW_MS, scope.limits.timeout), scope.signal);
  };

  for (let tries = 0; tries < TRIES; tries++) {
    if (held.kind === 'editor') {
      await field.focus(scope.limits);
      await clearEditor(scope);
      if (!(await holds(''))) continue;
      if (text) await insertIntoEditor(scope, field, text);
    } else {
      await field.fill(text, scope.limits);
    }
    if (await holds(text)) return;
  }
  // Only sizes are told: a part of a secret would not be masked.
  throw new Error(
    `The field does not hold the text: it was given ${[...text].length} characters and has ` +
      `${[...held.text.trim()].length}. The page may limit or rewrite what is typed there.`,
  );
}

export async function readField(field: Locator): Promise<Content> {
  return field.evaluateAll(([match]): Content => {
    const element = match instanceof HTMLLabelElement ? match.control : match;
    if (element instanceof HTMLInputElement) return { kind: 'input', text: element.value };
    if (element instanceof HTMLTextAreaElement) return { kind: 'textarea', text: element.value };
    if (!(element instanceof HTMLElement && element.isContentEditable)) return { kind: 'input', text: '' };
    // Not innerText, which leaves out the emoji that an editor draws as images.
    let text = '';
    const nodes = document.createTreeWalker(element, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
      if (node instanceof Text) text += node.data;
      else if (node instanceof HTMLImageElement) text += node.alt;
      else if (/^(BR|P|DIV|LI|H\d|PRE|BLOCKQUOTE)$/.test(node.nodeName) && !text.endsWith('\n')) text += '\n';
    }
    return { kind: 'editor', text };
  });
}

/** Real keys, because an editor keeps its own model and ignores changes made to its DOM. */
async function clearEditor({ page, signal }: ActionScope): Promise<void> {
  await page.keyboard.press('ControlOrMeta+a');
  signal.throwIfAborted();
  await page.keyboard.press('Backspace');
}

/** Several lines go in as a paste: Enter could send the message, and Draft.js breaks on a typed line break. */
async function insertIntoEditor(scope: ActionScope, editor: Locator, text: string): Promise<void> {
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
  scope.signal.throwIfAborted();
  if (!pasted) await scope.page.keyboard.insertText(text);
}

/** Leaves out what a field may fairly change: an editor its spacing, an input the marks and case of its mask. */
function comparable(kind: Content['kind'], text: string): string {
  const plain = text.normalize().replace(/\r\n?/g, '\n');
  if (kind === 'textarea') return plain;
  if (kind === 'input') return plain.replace(/[\s()+,./:-]/g, '').toLowerCase();
  return plain
    .replace(/\u200b|\ufeff|\ufe0f/g, '')
    .replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' '))
    .trim();
}
