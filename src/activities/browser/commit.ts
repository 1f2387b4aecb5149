import type { Matches } from '../../project/chrome/in-page.ts';
import { countElsewhere, describeTarget, ignoreNavigation } from '../../project/chrome/locate.ts';
import { type Action, controlOf, traits } from './action.ts';
import { fill, findField } from './fill.ts';
import { findElement, waitUntilEnabled } from './find-element.ts';
import { filesToUpload } from './perform.ts';
import { leavePopup } from './popups.ts';
import { newFieldId, readField } from './read-field.ts';
import type { RunningAction } from './running-action.ts';

/**
 * Waits until the action could be carried out, so that what can fail does so while nothing has been sent.
 * @param onEnabled Is called once the action's control is there, and only has to come to rest.
 */
export async function waitUntilActionable(
  running: RunningAction,
  action: Action,
  onEnabled?: () => void,
): Promise<Matches | undefined> {
  if (action.verb === 'upload') {
    filesToUpload(running, action);
    await findElement(running, action.upload, { visible: false });
  }
  const target = controlOf(action);
  if (!target) return undefined;
  // A widget's "Post" must not stand in for a button that the page is slow to draw.
  const matches = await waitUntilEnabled(running, target, { ownFirstMs: Number.POSITIVE_INFINITY });
  onEnabled?.();
  const count = (await matches.all.count()) + (await countElsewhere(matches, target));
  if (count > 1) {
    throw new Error(
      `${describeTarget(target)} matches ${count} elements, and a commit must not guess. Narrow its target.`,
    );
  }
  // Hovering needs the element at rest and uncovered. Playwright's trial click would press the button for real,
  // and rely on stopping the events inside the page.
  await matches.first.hover(running.limits);
  return matches;
}

/** Playwright clicks again when it thinks that a click missed. A commit gets one press, and fails on a second. */
export function allowOneClick(running: RunningAction): void {
  const { transport } = running.tab;
  const admit = transport.admitInput;
  let presses = 0;
  transport.admitInput = (event) => {
    // The second press of a double click belongs to the first.
    if (event.type !== 'mousePressed' || event.clickCount === 2 || ++presses === 1) return admit(event);
    running.end(new Error('The page changed under the click, which is not repeated.'));
    return false;
  };
  running.signal.addEventListener('abort', () => {
    transport.admitInput = admit;
  });
}

/** What a dry run has put into the page, so that it can be taken out again. */
export class RehearsedInput {
  readonly #fields: { field: Matches; text: string }[] = [];

  async noteBefore(running: RunningAction, action: Action): Promise<void> {
    const target = traits(action).effect === 'types' && controlOf(action);
    if (!target) return;
    const field = await findField(running, target);
    const { kind, text } = await readField(field, { id: newFieldId() });
    this.#fields.unshift({ field, text: kind === 'editor' ? text.trim() : text });
  }

  /** Fields are put back one by one, since a page may keep a draft in the browser. Loading it again drops the rest. */
  async discard(running: RunningAction): Promise<void> {
    const { gate } = running.tab;
    if (!gate.touched) return;
    await gate.watch({ verdict: 'block', onWrite: () => {} });
    for (const { field, text } of this.#fields) {
      running.renew();
      if (await field.all.count().catch(ignoreNavigation)) await fill(running, field, text);
    }
    leavePopup(running.tab);
    const url = running.page.url();
    await gate.emptyPages();
    // Not a reload, which would send again the form that led here.
    await running.page.goto('about:blank', running.limits);
    await gate.close();
    await running.page.goto(url, { ...running.limits, waitUntil: 'domcontentloaded' });
  }
}
