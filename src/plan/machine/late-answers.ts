import type { Wait } from './effects.ts';
import type { Machine } from './state.ts';

/** A timer that rings this much too late shows that pawl was down, or the machine asleep. */
const LATE_MS = 3000;
/** Time for the network to come back, and for the courier to fetch what was answered meanwhile. */
const CATCHING_UP_MS = 120_000;

/** Puts off a timeout that passed while pawl was down, since an answer may be waiting in a notice's channel. */
export function allowForLateAnswer({ state: { facts, now } }: Machine, wait: Wait): void {
  if (wait.kind !== 'person' || wait.until === undefined || !facts.hasNotices) return;
  if (now - wait.until > LATE_MS) wait.until = now + CATCHING_UP_MS;
}
