import { addressOf, type Outgoing } from './gate/requests.ts';

/**
 * The write that the page ended before it had an answer, unless that leaves no doubt about the input.
 * @param writes All that one input caused, in order.
 * @param effect The one of them that must be answered, even if the page is left meanwhile.
 * @param loadedAt When the tab last came to a new page.
 */
export function calledOffAmong(writes: Outgoing[], effect: Outgoing | undefined, loadedAt: number) {
  // A form that was answered is the effect, whatever its page dropped on the way out.
  if (writes.some(({ kind, status }) => kind === 'page' && status !== undefined)) return undefined;
  return writes.find((write) => {
    if (write.status !== undefined) return false;
    // Chrome may never report the end of a request whose page has gone.
    if (write === effect) return write.calledOff !== undefined || write.startedAt < loadedAt;
    return write.calledOff === 'aborted' && !writes.some((other) => replaces(other, write));
  });
}

/** A search does this at each key. A write that was over by then only shares the address, as with GraphQL. */
const replaces = (later: Outgoing, write: Outgoing) =>
  addressOf(later) === addressOf(write) &&
  later.startedAt > write.startedAt &&
  (later.endedAt ?? Number.POSITIVE_INFINITY) > (write.endedAt ?? 0);
