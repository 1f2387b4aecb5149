import { inPage, type Matches } from '../../project/chrome/in-page.ts';
import type { PasteForm } from './read-field.ts';
import type { RunningAction } from './running-action.ts';

/* An editor keeps a model of its own and ignores changes to its DOM, so it is given keys and clipboard events. */

export async function clearEditor({ page, signal }: RunningAction): Promise<void> {
  await page.keyboard.press('ControlOrMeta+a');
  signal.throwIfAborted();
  await page.keyboard.press('Backspace');
}

/** Several lines go in as a paste: Enter could send the message, and Draft.js breaks on a typed line break. */
export async function insertIntoEditor(running: RunningAction, editor: Matches, text: string, form: PasteForm) {
  const clipboard = { 'text/plain': text, ...(form !== 'text' && { 'text/html': htmlOf(text, form) }) };
  const isTaken =
    /[\r\n]/.test(text) && (await inPage(editor, sendClipboardEvent, { type: 'paste', clipboard })).isTaken;
  running.signal.throwIfAborted();
  if (!isTaken) await running.page.keyboard.insertText(text);
}

/** All the text of an editor that draws only the lines in view. The user's own clipboard is not touched. */
export async function copyFromEditor({ page }: RunningAction, editor: Matches): Promise<string> {
  await page.keyboard.press('ControlOrMeta+a');
  const { text } = await inPage(editor, sendClipboardEvent, { type: 'copy', clipboard: {} });
  await page.keyboard.press('ArrowRight');
  return text;
}

function sendClipboardEvent(_: Element[], { type, clipboard }: { type: string; clipboard: Record<string, string> }) {
  const clipboardData = new DataTransfer();
  for (const [format, data] of Object.entries(clipboard)) clipboardData.setData(format, data);
  let editor = document.activeElement;
  while (editor?.shadowRoot?.activeElement) editor = editor.shadowRoot.activeElement;
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  editor?.dispatchEvent(event);
  // Quill 1 moves the focus away to catch a real paste.
  if (!event.defaultPrevented && editor instanceof HTMLElement) editor.focus();
  return { isTaken: event.defaultPrevented, text: clipboardData.getData('text/plain') };
}

function htmlOf(text: string, form: 'lines' | 'paragraphs'): string {
  const escaped = text.replace(/\r\n?/g, '\n').replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  if (form === 'lines')
    return escaped
      .split('\n')
      .map((line) => `<p style="white-space: pre-wrap">${line}</p>`)
      .join('');
  // HTML keeps a run of spaces only if they are non-breaking, which is what typing them gives too.
  const spaced = escaped.replace(/(?<=^| ) /gm, '&nbsp;');
  return `<p>${spaced.replaceAll('\n\n', '</p><p>').replaceAll('\n', '<br>')}</p>`;
}
