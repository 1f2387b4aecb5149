import type { KeyRef } from '../../protocol/key-ref.ts';
import type { KeyChange, Settlement } from '../../protocol/ledger.ts';
import { runIdInScope } from '../../protocol/run-ref.ts';
import type { Value } from '../../protocol/value.ts';
import { showEnvMarks } from '../env-refs.ts';
import { including } from '../keepers/key-transitions.ts';
import type { DoNode, Once } from '../plan.ts';
import { finished } from './activity-step.ts';
import { earlierKey, noteAct } from './earlier-acts.ts';
import { unusedKey } from './memory.ts';
import { keepKey } from './reuse.ts';
import type { ActivityVisit, Move, OnceVisit } from './state.ts';
import { addTrouble, isInNotice, log, markUnfinished, type Visit, warn } from './threads.ts';
import { keyByLabel, noteSettled, reportUnknown } from './unknown-effects.ts';
import { computeName, computeStore } from './values.ts';
import { keyOfSameInput } from './version-1/keys.ts';

/* The key of a `once` step: what it is called, and the three ways in which the step lets go of it. */

/** A larger `self` is not kept with an unknown key, so a later run's check goes without it. */
const LARGEST_KEPT_SELF = 16_000;

/** A visit to a `once` step that has asked for its key. */
export interface OnceStep extends Visit {
  node: DoNode;
  rules: Once;
  activity: ActivityVisit;
  once: OnceVisit;
}

export function keyOf(visit: Visit, rules: Once): Pick<OnceVisit, 'ref' | 'edited'> {
  const key = chooseKey(visit, ownKey(visit, rules));
  keepKey(visit, key.ref);
  return key;
}

/** A step that has acted keeps the key that it had then, although an edit may have changed its own. */
function chooseKey(visit: Visit, own: KeyRef): Pick<OnceVisit, 'ref' | 'edited'> {
  const { machine, thread } = visit;
  if (machine.plan.version === 1) return { ref: keyOfSameInput(visit, own) ?? own };
  if (isInNotice(machine, thread)) return { ref: own };
  const earlier = earlierKey(visit);
  if (earlier?.isSameEffect) return { ref: earlier.ref };
  // With another input and another `key` that the user wrote, it is a new effect.
  const isNew = !earlier || (own.path === undefined && earlier.ref.path === undefined);
  return isNew ? { ref: unusedKey(visit, own) } : { ref: earlier.ref, edited: true };
}

function ownKey(visit: Visit, rules: Once): KeyRef {
  const { machine, thread } = visit;
  const { runId, origin, realm = '' } = machine.state.facts;
  const store = rules.store && computeStore(visit, rules.store, 'once.store');
  if (!rules.key) return keyByLabel(visit, store);
  // In a key, `run.id` stands for a run and all its retries. A notice is the exception: a retry has its own news.
  const firstRunId = (origin && !isInNotice(machine, thread) && runIdInScope(origin)) || runId;
  const key = computeName(visit, rules.key, 'once.key').replaceAll(runId, () => firstRunId);
  return { kind: 'once', store: store ?? realm + machine.plan.id, key };
}

export function storedReceipt(visit: Visit, receipt: Value): Move {
  const { machine, frame } = visit;
  const once = frame.activity?.once;
  frame.reused = true;
  log(visit, 'skipped', 'done before; using its receipt');
  if (once?.edited) warn(machine, `Step "${frame.path}" has another input now, but is "once" and was not run again.`);
  if (once) noteSettled(visit, once.ref);
  if (once?.ref.path !== undefined && machine.plan.version > 1) noteAct(visit, { key: once.ref });
  return { value: receipt };
}

/** @param next Makes the move that follows, in place of ending the step with the receipt. */
export function done(step: OnceStep, computed: Value, next?: (receipt: Value) => Move): Move {
  const { ref } = step.once;
  const receipt = showEnvMarks(computed, step.machine.plan.env);
  // A `key` that the user wrote says by itself what is the same effect.
  noteAct(step, ref.path === undefined ? undefined : { key: ref });
  const ending = finished(step, receipt);
  return settle(step, { state: 'done', receipt }, next?.(receipt) ?? ending);
}

export function release(step: OnceStep, afterwards: Move): Move {
  step.once.phase = 'withdraw';
  return settle(step, { state: 'free' }, afterwards);
}

export function unknown(step: OnceStep, finding: string): Move {
  const { thread, rules, once } = step;
  const { ref, doubt: reason = '', before } = once;
  const gathered = rules.check?.usesSelf && showEnvMarks(thread.scope.names.self ?? null, step.machine.plan.env);
  const self = JSON.stringify(gathered ?? null).length <= LARGEST_KEPT_SELF ? gathered : undefined;
  noteAct(step, { key: ref });
  const ending = reportUnknown(step, ref, [finding, reason].filter(Boolean).join('\n'));
  return settle(step, { state: 'unknown', reason, before, self }, ending);
}

/** Ends any step whose call to the ledger failed for good. What it holds is given up when the run closes. */
export function ledgerFailed(visit: Visit, { message, inDoubt }: { message: string; inDoubt?: KeyRef }): Move {
  const { state } = visit.machine;
  const confirmed = visit.frame.activity?.once?.confirmed;
  if (confirmed && inDoubt?.store !== visit.frame.activity?.once?.ref.store) return { value: confirmed.receipt };
  if (inDoubt) {
    const doubt = `Step "${visit.frame.path}" may have acted, but the ledger could not record how it ended. ${message}`;
    state.unsettled = including(state.unsettled, [inDoubt]);
    addTrouble(visit, { reason: 'unknown-effect', message: doubt });
    markUnfinished(visit, 'unknown');
    return { exit: { kind: 'unknown', message: doubt } };
  }
  if (state.stop === 'now') return { exit: { kind: 'stopped' } };
  return { exit: { kind: 'error', message: `The ledger cannot be used. ${message}`, permanent: true } };
}

function settle(step: OnceStep, to: Settlement, afterwards: Move): Move {
  const { ref, token, inherited, generation } = step.once;
  if (to.state !== 'unknown') noteSettled(step, ref);
  if (inherited && to.state !== 'done') return afterwards;
  const change: KeyChange =
    inherited && to.state === 'done'
      ? { kind: 'found', receipt: to.receipt, generation }
      : { kind: 'settle', token, to };
  return { wait: { kind: 'key', ref, change }, afterwards };
}
