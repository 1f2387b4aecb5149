import { isSameSite } from '../../project/chrome/same-site.ts';
import { bestEffort } from '../../project/system/poll.ts';
import { isWaiting, type Outgoing } from './gate/requests.ts';
import type { OwnTab } from './own-tab.ts';

/** How long a page gets to act on an input that no action waited for, and on each answer that follows. */
export const REACTION_MS = 100;
/** How long a read is waited for that may come ahead of a write, as that of a token does. */
const READ_MS = 2000;
/** A page that makes more requests than this in a row is polling. */
const LONGEST_CHAIN = 10;
const NEXT_TASK = { expression: 'new Promise((done) => setTimeout(done))', awaitPromise: true };

/**
 * Whether the page may be about to send something, on the answer to a request that the last input caused.
 * @param writes Those that count although they go to another site.
 * @param untilArrival The next page is waited for too, so that the step can name it.
 */
export async function isReacting(tab: OwnTab, writes: Outgoing[], untilArrival: boolean): Promise<boolean> {
  const { gate, page } = tab;
  const chain = () =>
    [...gate.sequel].filter((one) => one.kind === 'page' || writes.includes(one) || isSameSite(one.url, page.url()));
  const isFresh = (one: Outgoing) =>
    isWaiting(one) ? performance.now() - one.startedAt < READ_MS : performance.now() - (one.heardAt ?? 0) < REACTION_MS;
  const isBusy = () => chain().slice(0, LONGEST_CHAIN).some(isFresh);
  if (gate.loadedAt > gate.inputAt) return false;
  if (chain().some(({ kind }) => kind === 'page')) return untilArrival && isBusy();
  if (isBusy()) return true;
  // On a busy machine, the page may not have had its turn yet.
  await bestEffort(tab.call('Runtime.evaluate', NEXT_TASK), READ_MS);
  return isBusy();
}
