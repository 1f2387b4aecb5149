import type { Page } from 'playwright-core';
import { bestEffort } from '../../project/system/poll.ts';

const ANSWER_MS = 1000;

/** Why the browser has just kept a form from being sent, if it has. */
export async function formObjection(page: Page): Promise<string | undefined> {
  const found = await bestEffort(page.evaluate(invalidField), ANSWER_MS);
  return found && `The browser did not send the form. Of its field "${found.name}" it says: ${found.message}`;
}

/** Runs in the page. The browser puts the focus on the first field that it objects to. */
function invalidField() {
  let focused = document.activeElement;
  for (let inner = focused; inner; ) {
    focused = inner;
    inner = (inner.shadowRoot ?? (inner as HTMLIFrameElement).contentDocument)?.activeElement ?? null;
  }
  if (!focused?.matches(':user-invalid')) return undefined;
  const field = focused as HTMLInputElement;
  const name = field.labels?.[0]?.textContent || field.ariaLabel || field.placeholder || field.name || field.id;
  return { name: name.trim(), message: field.validationMessage };
}
