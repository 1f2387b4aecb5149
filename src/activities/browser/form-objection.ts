import type { Page } from 'playwright-core';
import { inPage } from '../../project/chrome/in-page.ts';
import { wholeOf } from '../../project/chrome/locate.ts';
import { bestEffort } from '../../project/system/poll.ts';

const ANSWER_MS = 2000;

/** Await this ahead of an input that may send a form. */
export async function listenForObjections(page: Page): Promise<void> {
  await bestEffort(inPage(wholeOf(page.mainFrame()), listen, null, [focusedElement]), ANSWER_MS);
}

/** Why the browser has kept a form from being sent since then, if it has. */
export async function formObjection(page: Page): Promise<string | undefined> {
  const found = await bestEffort(inPage(wholeOf(page.mainFrame()), objection, null, [focusedElement]), ANSWER_MS);
  if (!found) return undefined;
  return `The browser did not send the form. Of its field "${found.name}" it says: ${found.message}`;
}

/* The functions below run in the page. */

interface World {
  invalidFields?: Set<EventTarget | null>;
  noteInvalid?: (event: Event) => void;
}

function listen(): void {
  const world = globalThis as World;
  world.invalidFields = new Set();
  world.noteInvalid ??= ({ target }) => world.invalidFields?.add(target);
  // The event leaves no frame or shadow root, and the focus is usually in that of the form.
  for (const root of [document, focusedElement()?.getRootNode()])
    root?.addEventListener('invalid', world.noteInvalid, true);
}

/** A script's own check fires the event too, but only the browser's also moves the focus to the field. */
function objection() {
  const field = focusedElement() as HTMLInputElement | null;
  if (!field?.validationMessage || !(globalThis as World).invalidFields?.has(field)) return null;
  const name = field.labels?.[0]?.textContent || field.ariaLabel || field.placeholder || field.name || field.id;
  return { name: name.trim(), message: field.validationMessage };
}

function focusedElement(): Element | null {
  let focused = document.activeElement;
  for (let inner = focused; inner; ) {
    focused = inner;
    inner = (inner.shadowRoot ?? (inner as HTMLIFrameElement).contentDocument)?.activeElement ?? null;
  }
  return focused;
}
