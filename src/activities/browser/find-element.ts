import type { Target } from '../../formats/native/schema/evaluated.ts';
import { inPage } from '../../project/chrome/in-page.ts';
import { describeTarget, type Found, ignoreNavigation, locateNow, type Search } from '../../project/chrome/locate.ts';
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

const ENABLED = ':not(:disabled):not([aria-disabled="true"]):not([aria-disabled="true"] *)';

/** The page gets this long to show a target itself, before one in another site's frame is taken for it. */
const OWN_FIRST_MS = 1500;

interface Finding extends Partial<Pick<Search, 'visible' | 'published'>> {
  ownFirstMs?: number;
}

/** Waits for all of a target's alternatives together, and yields the matches of the earliest. */
export async function findElement(running: RunningAction, target: Target, how: Finding = {}): Promise<Found> {
  const { visible = true, published, ownFirstMs = OWN_FIRST_MS } = how;
  const foreignFrom = performance.now() + Math.min(ownFirstMs, running.limits.timeout / 2);
  const look = (visible: boolean) =>
    locateNow(running.page, target, { visible, published, foreign: performance.now() > foreignFrom });
  const found = await running.poll(() => look(visible));
  if (found) {
    await running.targets?.found(target, found);
    return found;
  }
  const what = describeTarget(target);
  if (await look(false)) throw new UnmetWaitError(`${what} is on the page, but stayed hidden for ${running.allowed}.`);
  throw new NoMatchError(target, `Nothing matched ${what} within ${running.allowed}.`);
}

export const isEnabled = async (found: Found) =>
  (await inPage(found, ([match], enabled) => match?.matches(enabled), ENABLED).catch(ignoreNavigation)) === true;

export async function waitUntilEnabled(running: RunningAction, target: Target, how?: Finding): Promise<Found> {
  const enabled = await running.poll(async () => {
    const found = await findElement(running, target, how);
    return (await isEnabled(found)) && found;
  });
  if (enabled) return enabled;
  throw new UnmetWaitError(`${describeTarget(target)} was still disabled after ${running.allowed}.`);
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
