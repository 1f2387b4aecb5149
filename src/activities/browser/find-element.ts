import type { Locator } from 'playwright-core';
import type { Target } from '../../formats/native/schema/evaluated.ts';
import { describeTarget, ignoreNavigation, locateNow } from '../../project/chrome/locate.ts';
import type { RunningAction } from './running-action.ts';

/** The page did not come to the state that was waited for. */
export class UnmetWaitError extends Error {}

/** No alternative of a target matched in time. */
export class NoMatchError extends UnmetWaitError {
  override readonly name = 'NoMatchError';
  readonly target: Target;

  constructor(target: Target, message: string) {
    super(message);
    this.target = target;
  }
}

export const ENABLED = ':not(:disabled):not([aria-disabled="true"]):not([aria-disabled="true"] *)';

/** Waits for all of a target's alternatives together, and yields the first match of the earliest. */
export async function findElement(running: RunningAction, target: Target, { visible = true } = {}): Promise<Locator> {
  return (await findMatches(running, target, { visible })).first();
}

export async function findMatches(running: RunningAction, target: Target, { visible = true } = {}): Promise<Locator> {
  const found = await running.poll(() => locateNow(running.page, target, { visible }));
  if (found) return found;
  const hidden = await locateNow(running.page, target, { visible: false });
  const what = describeTarget(target);
  if (hidden) throw new UnmetWaitError(`${what} is on the page, but stayed hidden for ${running.allowed}.`);
  throw new NoMatchError(target, `Nothing matched ${what} within ${running.allowed}.`);
}

export async function waitUntilEnabled(running: RunningAction, target: Target): Promise<void> {
  const enabled = await running.poll(async () => {
    const element = await findElement(running, target);
    return (await element.and(running.page.locator(ENABLED)).count().catch(ignoreNavigation)) === 1;
  });
  if (!enabled) throw new UnmetWaitError(`${describeTarget(target)} was still disabled after ${running.allowed}.`);
}

export async function waitUntilHidden(running: RunningAction, target: Target): Promise<void> {
  const isGone = async () => !(await locateNow(running.page, target, { visible: true }));
  const hidden = await running.poll(async () => {
    if (!(await isGone())) return false;
    // A page that is being replaced shows nothing for a moment.
    await running.page.waitForLoadState('domcontentloaded', running.limits);
    return isGone();
  });
  if (!hidden) throw new UnmetWaitError(`${describeTarget(target)} was still visible after ${running.allowed}.`);
}
