import type { RateLimit, RateReply } from '../../protocol/ledger.ts';
import { formatDuration } from '../duration.ts';
import type { Rate } from '../plan.ts';
import type { Task } from './effects.ts';
import type { ActivityVisit, Move } from './state.ts';
import { addChore, log, nextId, type Visit } from './threads.ts';
import { computeCount, computeDuration, computeStore } from './values.ts';

/* A step's `rate`: it reserves a slot, waits for it, and gives it back if it never starts. */

export function rateLimit(visit: Visit, { name, max, per, gap, maxWait }: Rate): RateLimit {
  const practice = visit.machine.state.facts.realm !== undefined;
  return {
    name: computeStore(visit, name, 'rate.name'),
    max: max && computeCount(visit, max, 'rate.max', 1),
    perMs: per && computeDuration(visit, per, 'rate.per'),
    gapMs: gap && !practice ? computeDuration(visit, gap, 'rate.gap') : undefined,
    maxWaitMs: computeDuration(visit, maxWait, 'rate.maxWait'),
  };
}

export function reserveRate(visit: Visit, activity: ActivityVisit): Move | undefined {
  const limit = activity.rate;
  if (!limit || activity.slot !== undefined) return undefined;
  activity.slot = `${visit.machine.state.facts.chain}/${nextId(visit.thread)}`;
  return { wait: { kind: 'rate', request: { limit, token: activity.slot } } };
}

export function giveSlotBack(activity: ActivityVisit): Task | undefined {
  const { rate: limit, slot: token } = activity;
  activity.slot = undefined;
  return limit && token !== undefined ? { kind: 'rate', request: { limit, token, giveBack: true } } : undefined;
}

/** Gives back the slot of a step that ends before it has started, as when its run is stopped during the rate's gap. */
export function returnUnusedSlot({ machine, thread, frame: { activity } }: Visit): void {
  const task = activity && !activity.starts && machine.plan.version > 1 && giveSlotBack(activity);
  if (task) addChore(thread, task);
}

export function awaitSlot(visit: Visit, { reserved, at, due }: RateReply, afterwards: Move): Move {
  const { activity } = visit.frame;
  const rate = `the rate "${activity?.rate?.name}"`;
  if (!reserved) {
    if (activity) activity.slot = undefined;
    const message = `Left for a later run: ${rate} has no slot until ${new Date(at).toISOString()}.`;
    return { exit: { kind: 'deferred', message, rest: true } };
  }
  const ms = at - visit.machine.state.now;
  if (due || ms <= 0) return afterwards;
  log(visit, 'waiting', `${formatDuration(ms)} for ${rate}`);
  return { wait: { kind: 'timer', until: at, forRate: true }, afterwards };
}
