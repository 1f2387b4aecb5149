import { inPage } from '../../project/chrome/in-page.ts';
import { wholeOf } from '../../project/chrome/locate.ts';
import { bestEffort } from '../../project/system/poll.ts';
import type { Value } from '../../protocol/value.ts';
import type { Action } from './action.ts';
import { leavePopup } from './popups.ts';
import type { RunningAction } from './running-action.ts';
import { statusError } from './traffic.ts';

/** Images and trackers get this long. A page is usable without them, and some never finish. */
const LOAD_PATIENCE_MS = 2000;
/** How long a page that is on its way already gets to arrive. */
const ARRIVAL_MS = 5000;

export async function open(running: RunningAction, action: Action<'open'>): Promise<Value> {
  leavePopup(running.tab);
  const { page, tab } = running;
  const unpin = tab.gate.isInAftermath ? await pinPage(running) : undefined;
  const response = await page.goto(action.open, { ...running.limits, waitUntil: 'domcontentloaded' }).finally(unpin);
  const status = response?.status() ?? null;
  const expected = status === null || status < 400 || [action.expect?.status].flat().includes(status);
  if (response && !expected) throw statusError(response);
  const timeout = Math.min(LOAD_PATIENCE_MS, running.limits.timeout);
  await page.waitForLoadState('load', { signal: running.signal, timeout }).catch(() => {});
  return { url: page.url(), status };
}

/**
 * For some seconds after an input, Chrome lets a page's own redirect cancel an `open`, or replace the page that was
 * opened. So the old page is kept from going anywhere. Yields what frees it, should it stay, as for a `#fragment`.
 */
async function pinPage(running: RunningAction): Promise<() => Promise<unknown>> {
  const { page, tab } = running;
  const set = (isPinned: boolean) => bestEffort(inPage(wholeOf(page.mainFrame()), setPin, isPinned), ARRIVAL_MS);
  await running.apart(() => set(true));
  const { loadedAt } = tab.gate;
  return async () => tab.gate.loadedAt === loadedAt && set(false);
}

/** Runs in the page, which does not hear of a load that the browser itself begins. */
function setPin(_: Element[], isPinned: boolean): void {
  const world = globalThis as { pin?: AbortController };
  world.pin?.abort();
  if (!isPinned) return;
  const pin = new AbortController();
  const { signal } = pin;
  world.pin = pin;
  navigation.addEventListener('navigate', (event) => event.destination.sameDocument || event.preventDefault(), {
    signal,
  });
  addEventListener('pagehide', () => pin.abort(), { signal });
}
