import {
  displayKey,
  type KeyChange,
  type KeyEntry,
  type KeyRef,
  resolveCommand,
  type Settlement,
} from '../../protocol/ledger.ts';
import type { Value } from '../../protocol/value.ts';
import { without } from '../definition-transitions.ts';
import { showEnvMarks } from '../env-refs.ts';
import { ExpressionError } from '../evaluate.ts';
import { holdOf } from '../key-transitions.ts';
import type { DoNode, Once } from '../plan.ts';
import type { StepOutcome } from '../step-outcome.ts';
import type { Template } from '../template.ts';
import {
  account,
  act,
  activityStep,
  afterFailure,
  awaitSlot,
  dryRun,
  finished,
  prepare,
  reserveRate,
  withinBudget,
} from './activity-step.ts';
import type { ActivityVisit, Ending, Event, Move, OnceVisit } from './state.ts';
import { addTrouble, enclosingClaim, isStopped, log, markUnfinished, nextId, type Visit } from './threads.ts';
import { compute, computeDuration, computeFlag, computeName, computeStore } from './values.ts';

/** The store of keys that belong to one run. */
const RUN_STORE = 'runs';

interface Attempt extends Visit {
  node: DoNode;
  rules: Once;
  activity: ActivityVisit;
  once: OnceVisit;
}

/**
 * A step that is never repeated blindly:
 *
 *     claim → rate slot → act (which records intent) → done
 *                           └ anything else → retract → no intent: an ordinary failure
 *                                                     └ intent: check → found, absent or unknown
 */
export function onceStep(visit: Visit, node: DoNode, rules: Once, event: Event): Move {
  if (visit.machine.state.facts.dryRun) return rehearse(visit, node, rules, event);
  if (event.kind === 'start') return claim(visit, node, rules);
  const { activity } = visit.frame;
  if (!activity?.once) throw new Error(`Step ${visit.frame.path} has no key.`);
  const attempt = { ...visit, node, rules, activity, once: activity.once };

  if (event.kind === 'block-ended') {
    return attempt.once.phase === 'check' ? checked(attempt, event.ending) : release(attempt, event.ending);
  }
  const reply = event.kind === 'reply' ? event.reply : undefined;
  switch (reply?.kind) {
    case 'key':
      return attempt.once.phase === 'claim' ? claimed(attempt, reply.entry) : retracted(attempt, reply.entry);
    case 'rate': {
      const move = awaitSlot(visit, reply.slot, { restart: true });
      return 'exit' in move ? release(attempt, move) : move;
    }
    case 'step':
      return acted(attempt, reply.outcome);
    default:
      throw new Error(`Step ${visit.frame.path} got a stray ${reply?.kind ?? event.kind}.`);
  }
}

/** A dry run reads the key and marks nothing. */
function rehearse(visit: Visit, node: DoNode, rules: Once, event: Event): Move {
  if (event.kind === 'start') return { wait: { kind: 'peek', refs: [keyOf(visit, rules)] } };
  if (event.kind !== 'reply' || event.reply.kind !== 'peek') return activityStep(visit, node, event);
  const [entry] = event.reply.entries;
  return entry?.state === 'done' ? storedReceipt(visit, entry.receipt) : dryRun(visit, node, prepare(visit, node));
}

function keyOf(visit: Visit, rules: Once): KeyRef {
  const { plan, state } = visit.machine;
  const storeOr = (fallback: string) =>
    rules.store ? computeStore(visit, rules.store, 'once.store') : `${state.facts.realm ?? ''}${fallback}`;
  if (rules.key) return { kind: 'once', store: storeOr(plan.id), key: computeName(visit, rules.key, 'once.key') };
  const item = enclosingClaim(visit.machine, visit.thread);
  if (item) {
    const store = rules.store ? storeOr('') : item.ref.store;
    return { kind: 'once', store, key: item.ref.key, path: visit.frame.path.slice(item.pathStart) };
  }
  const run = `${state.facts.runId}@${state.facts.chain.slice(-8)}`;
  return { kind: 'once', store: storeOr(RUN_STORE), key: run, path: visit.frame.path };
}

function claim(visit: Visit, node: DoNode, rules: Once): Move {
  const { machine, thread, frame } = visit;
  const { runId, chain } = machine.state.facts;
  const activity = frame.activity ?? prepare(visit, node);
  // A key that was held through the wait for a rate slot is held still.
  if (activity.once?.phase === 'claim') return begin({ ...visit, node, rules, activity, once: activity.once });
  if (!withinBudget(visit)) return { exit: { kind: 'budget' } };

  const ref = activity.once?.ref ?? keyOf(visit, rules);
  const token = `${chain}/${nextId(thread)}`;
  const settleMs = computeDuration(visit, rules.settle, 'once.settle');
  activity.once = { ref, token, generation: 0, settleMs, phase: 'claim', lastChance: activity.once?.lastChance };
  const item = rules.key ? undefined : enclosingClaim(machine, thread);
  const under = item && { store: item.ref.store, generation: item.generation };
  const hold = { owner: { runId, chain }, token, step: frame.path };
  return { wait: { kind: 'key', ref, change: { kind: 'claim', hold, under } } };
}

function claimed(attempt: Attempt, entry: KeyEntry): Move {
  const { machine, once } = attempt;
  if (entry.state === 'done') return storedReceipt(attempt, entry.receipt);
  if (entry.state !== 'unknown' && holdOf(entry)?.token !== once.token) {
    const message = `Left for a later run: run ${holdOf(entry)?.owner.runId} holds the key "${displayKey(once.ref)}".`;
    return { exit: { kind: 'deferred', message, rest: false } };
  }
  once.generation = entry.generation;
  machine.state.unsettled = [...without(machine.state.unsettled, [once.ref]), once.ref];
  if (entry.state !== 'unknown') return reserveRate(attempt, attempt.activity) ?? begin(attempt);
  once.inherited = true;
  return check(attempt, entry.reason, 0);
}

function begin(attempt: Attempt): Move {
  if (isStopped(attempt.machine, attempt.thread)) return release(attempt, { exit: { kind: 'stopped' } });
  attempt.once.phase = 'act';
  return act(attempt, attempt.node, attempt.activity);
}

function storedReceipt(visit: Visit, receipt: Value): Move {
  log(visit, 'skipped', 'done before; using its receipt');
  return { value: receipt };
}

function acted(attempt: Attempt, outcome: StepOutcome): Move {
  const { rules, once, node } = attempt;
  account(attempt, outcome);
  const self = 'result' in outcome ? outcome.result.value : outcome.failure.value;
  if (self !== undefined && holds(attempt, rules.refused, 'once.refused', self) === true) {
    const failure = 'failure' in outcome ? outcome.failure : undefined;
    const message = `It was refused, so nothing happened. ${failure?.message ?? preview(self)}`;
    return release(attempt, { exit: { kind: 'error', message, status: failure?.status } });
  }
  if ('failure' in outcome) {
    const { failure } = outcome;
    if (failure.code === 'unsent') return release(attempt, afterFailure(attempt, node, failure));
    once.phase = 'retract';
    once.failure = { ...failure, value: undefined };
    return { wait: { kind: 'key', ref: once.ref, change: { kind: 'retract', token: once.token } } };
  }
  const { value } = outcome.result;
  const confirmed = rules.confirmed ? holds(attempt, rules.confirmed, 'once.confirmed', value) : true;
  if (confirmed === false) return unclear(attempt, `"confirmed" was false for ${preview(value)}`);
  if (confirmed !== true) return unclear(attempt, confirmed.message);
  const receipt = orError(() => (rules.receipt ? compute(attempt, rules.receipt, { self: value }) : value));
  return receipt instanceof ExpressionError ? unclear(attempt, receipt.message) : done(attempt, receipt);
}

/** From here on the failed attempt can no longer record intent, so the key tells for sure whether it did. */
function retracted(attempt: Attempt, entry: KeyEntry): Move {
  const { once, node } = attempt;
  const { failure } = once;
  if (!failure) throw new Error(`Step ${attempt.frame.path} retracted a claim without a failure.`);
  if (entry.state !== 'done' && holdOf(entry)?.token === once.token) return unclear(attempt, failure.message);
  dropUnsettled(attempt);
  return entry.state === 'done' ? storedReceipt(attempt, entry.receipt) : afterFailure(attempt, node, failure);
}

function unclear(attempt: Attempt, doubt: string): Move {
  const { platform } = attempt.node;
  log(attempt, 'note', `It is unclear whether the step acted. ${doubt}`);
  const afterwards = check(attempt, doubt, attempt.once.settleMs);
  return platform === undefined ? afterwards : { wait: { kind: 'close-tab', platform }, afterwards };
}

function check(attempt: Attempt, doubt: string, settleMs: number): Move {
  const { machine, rules, once } = attempt;
  once.phase = 'check';
  once.doubt = doubt;
  if (!rules.check || machine.state.stop === 'now') return unknown(attempt, '');
  const look = { enter: rules.check.body };
  return settleMs > 0 ? { wait: { kind: 'timer', until: machine.state.now + settleMs }, afterwards: look } : look;
}

function checked(attempt: Attempt, ending: Ending): Move {
  const { rules, once } = attempt;
  if ('exit' in ending && ending.exit.kind !== 'return') {
    return unknown(
      attempt,
      `Its check ${'message' in ending.exit ? `failed: ${ending.exit.message}` : 'was cut short.'}`,
    );
  }
  const found = holds(attempt, rules.check?.found, 'check.found');
  if (found === true) {
    const receipt = orError(() => (rules.check?.receipt ? compute(attempt, rules.check.receipt) : null));
    if (receipt instanceof ExpressionError) return unknown(attempt, `Its check has no receipt: ${receipt.message}`);
    log(attempt, 'note', 'The check found the effect.');
    return done(attempt, receipt);
  }
  if (found !== false) return unknown(attempt, `Its check failed: ${found.message}`);
  if (
    once.inherited ||
    once.lastChance ||
    once.checkFlawed ||
    holds(attempt, rules.check?.absent, 'check.absent') !== true
  ) {
    return unknown(attempt, 'Its check did not find it.');
  }
  log(attempt, 'note', 'The check shows that it did not happen.');
  once.lastChance = true;
  return release(attempt, { restart: true });
}

function done(attempt: Attempt, computed: Value): Move {
  const receipt = showEnvMarks(computed, attempt.machine.plan.env);
  return settle(attempt, { state: 'done', receipt }, finished(attempt, receipt));
}

function release(attempt: Attempt, afterwards: Move): Move {
  attempt.once.phase = 'retract';
  return settle(attempt, { state: 'free' }, afterwards);
}

function unknown(attempt: Attempt, finding: string): Move {
  const { once, frame } = attempt;
  const doubt = [once.doubt, finding].filter(Boolean).join(' ');
  const advice = `Look, then settle it with \`${resolveCommand(once.ref, '--done')}\` or \`--not-done\`.`;
  const message = `It is unknown whether step "${frame.path}" acted, so it was not repeated. ${doubt} ${advice}`;
  addTrouble(attempt, { reason: 'unknown-effect', message });
  markUnfinished(attempt, 'unknown');
  log(attempt, 'failed', message);
  return settle(attempt, { state: 'unknown', reason: doubt }, { exit: { kind: 'unknown', message } });
}

function settle(attempt: Attempt, to: Settlement, afterwards: Move): Move {
  const { ref, token, inherited } = attempt.once;
  if (to.state !== 'unknown') dropUnsettled(attempt);
  if (inherited && to.state !== 'done') return afterwards;
  const change: KeyChange = inherited && to.state === 'done' ? { kind: 'resolve', to } : { kind: 'settle', token, to };
  return { wait: { kind: 'key', ref, change }, afterwards };
}

function dropUnsettled({ machine: { state }, once }: Attempt): void {
  state.unsettled = without(state.unsettled, [once.ref]);
}

/** An expression that fails must not fail the step, or `retry` and `onError` would get round the doubt. */
function orError<T>(evaluate: () => T): T | ExpressionError {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof ExpressionError) return error;
    throw error;
  }
}

function holds(visit: Visit, condition: Template | undefined, what: string, self: Value = null) {
  return condition ? orError(() => computeFlag(visit, condition, what, { self })) : false;
}

const preview = (value: Value) => JSON.stringify(value).slice(0, 300);
