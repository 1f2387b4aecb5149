import { displayKey, type KeyRef, nameOf } from '../../protocol/key-ref.ts';
import type { KeyChange, KeyEntry, Settlement } from '../../protocol/ledger.ts';
import type { ProofRequest } from '../../protocol/proof.ts';
import { runIdInKey } from '../../protocol/run-ref.ts';
import type { Value } from '../../protocol/value.ts';
import { showEnvMarks } from '../env-refs.ts';
import { ExpressionError } from '../expressions/evaluate.ts';
import { holdOf, including } from '../keepers/key-transitions.ts';
import type { DoNode, Once } from '../plan.ts';
import type { StepFailure, StepOutcome, StepResult } from '../step-outcome.ts';
import {
  account,
  act,
  activityStep,
  afterFailure,
  dryRun,
  finished,
  isPassing,
  prepare,
  withinBudget,
} from './activity-step.ts';
import { vetSend } from './drafts.ts';
import { earlierKey, noteAct } from './earlier-acts.ts';
import { unusedKey } from './memory.ts';
import * as checking from './once-check.ts';
import { awaitSlot, giveSlotBack, reserveRate } from './rate.ts';
import { keepKey, reuse } from './reuse.ts';
import { noteOnceScene } from './scenes.ts';
import type { Ending, Event, Move, OnceVisit, Verdict } from './state.ts';
import { enclosingClaim, isInNotice, isStopped, log, nextId, type OnceStep, type Visit, warn } from './threads.ts';
import { endIfItemHeld, holdFor, keyByLabel, noteSettled, reportUnknown, wordsAt } from './unknown-effects.ts';
import { compute, computeDuration, computeKey, computeStore, holds, orError } from './values.ts';
import { keyOfSameInput, warnIfFormerKey } from './version-1/keys.ts';

/** A larger `self` is not kept with an unknown key, so a later run's check goes without it. */
const LARGEST_KEPT_SELF = 16_000;
/** An item's key is stored whole at each change, so its list of other keys is bounded. */
const MOST_BORROWED = 100;

/**
 * A step that is never repeated blindly:
 *
 *     claim → rate slot → first look → act (which records intent) → done
 *                                        └ anything else → retract → no intent: an ordinary failure
 *                                                                  └ intent: check → found, absent or unknown
 *
 * A proof is a check whose first look is made inside `act`, just ahead of the intent.
 */
export function onceStep(visit: Visit, node: DoNode, rules: Once, event: Event): Move {
  if (visit.machine.state.facts.dryRun) return rehearse(visit, node, rules, event);
  if (event.kind === 'start') return claim(visit, node, rules);
  const { activity } = visit.frame;
  if (!activity?.once) throw new Error(`Step ${visit.frame.path} has no key.`);
  const step = { ...visit, node, rules, activity, once: activity.once };

  if (event.kind === 'block-ended') return blockEnded(step, event.ending);
  const reply = event.kind === 'reply' ? event.reply : undefined;
  switch (reply?.kind) {
    case 'key':
      return step.once.phase === 'claim' ? claimed(step, reply.entry) : retracted(step, reply.entry);
    case 'rate': {
      if (step.once.phase === 'withdraw') return failedToAct(step);
      const move = awaitSlot(visit, reply.slot, { restart: true });
      return 'exit' in move ? release(step, move) : move;
    }
    case 'peek':
      if (step.once.phase === 'audit' && rules.check) return checking.auditIfDue(step, rules.check, reply.entries[0]);
      return follow(step, checking.tryAgainIfTrusted(step, reply.entries[0]));
    case 'close-tab':
      return follow(step, checking.tabClosed(step, reply.closed));
    case 'step':
      return acted(step, reply.outcome);
    default:
      throw new Error(`Step ${visit.frame.path} got a stray ${reply?.kind ?? event.kind}.`);
  }
}

/** A look of the check has ended, or a stop or a time limit has cut a wait short. */
function blockEnded(step: OnceStep, ending: Ending): Move {
  const { phase } = step.once;
  const { check } = step.rules;
  if (check && phase === 'check') return follow(step, checking.lookedInDoubt(step, check, ending));
  if (check && phase === 'audit') return checking.audited(step, check, ending);
  const isCutShort = 'exit' in ending && (ending.exit.kind === 'stopped' || ending.exit.kind === 'overdue');
  if (!check || phase !== 'first-look' || isCutShort) return release(step, ending);
  checking.noteFirstLook(step, check, ending);
  return begin(step);
}

/** Carries out what the check has come to, or lets it go on looking. */
function follow(step: OnceStep, next: Move | Verdict): Move {
  if (!('verdict' in next)) return next;
  if (next.verdict === 'found') return done(step, next.receipt);
  if (next.verdict === 'unknown') return unknown(step, next.why);
  step.once.lastChance = true;
  return release(step, { restart: true });
}

const unclear = (step: OnceStep, why: string) => follow(step, checking.beginDoubt(step, why));

/** A dry run reads the key and changes nothing. */
function rehearse(visit: Visit, node: DoNode, rules: Once, event: Event): Move {
  if (event.kind === 'start') return { wait: { kind: 'peek', refs: [keyOf(visit, rules).ref] } };
  if (event.kind !== 'reply' || event.reply.kind !== 'peek') return activityStep(visit, node, event);
  const [entry] = event.reply.entries;
  return entry?.state === 'done' ? storedReceipt(visit, entry.receipt) : dryRun(visit, node, prepare(visit, node));
}

function claim(visit: Visit, node: DoNode, rules: Once): Move {
  const { machine, thread, frame } = visit;
  const activity = frame.activity ?? prepare(visit, node);
  // A key that was held through the wait for a rate slot is held still.
  if (activity.once?.phase === 'claim') return begin({ ...visit, node, rules, activity, once: activity.once });
  if (!withinBudget(visit)) return { exit: { kind: 'budget' } };
  // A retry's earlier run may have finished this step before the user gave it `once`.
  const reused = reuse(visit, activity.input);
  if (reused) return reused;

  const { ref, edited } = activity.once ?? keyOf(visit, rules);
  const { lastChance, before } = activity.once ?? {};
  const token = `${machine.state.facts.chain}/${nextId(thread)}`;
  const { request, absentAfter } = rules.proof ?? {};
  const settleMs = Math.max(
    computeDuration(visit, rules.settle, 'once.settle'),
    absentAfter ? computeDuration(visit, absentAfter, 'proof.absentAfter') : 0,
  );
  const proof = request && (compute(visit, request) as ProofRequest);
  activity.once = { ref, edited, token, generation: 0, settleMs, phase: 'claim', lastChance, proof };
  // A second attempt is still judged against what was there ahead of the first.
  if (lastChance) activity.once.before = before;
  const item = enclosingClaim(machine, thread);
  const place =
    item && (rules.key ? { within: item.ref } : { under: { store: item.ref.store, generation: item.generation } });
  const hold = holdFor(visit, token);
  return { wait: { kind: 'key', ref, change: { kind: 'claim', hold, ...place, words: wordsAt(visit, ref) } } };
}

function claimed(step: OnceStep, entry: KeyEntry): Move {
  const { machine, once } = step;
  warnIfFormerKey(machine, once.ref.key, entry);
  once.ref = { ...once.ref, key: entry.ref.key };
  noteIfBorrowed(step, entry);
  if (entry.state === 'done') return storedReceipt(step, entry.receipt);
  if (entry.state !== 'unknown' && holdOf(entry)?.token !== once.token) {
    const message = `Left for a later run: run ${holdOf(entry)?.owner.runId} holds the key "${displayKey(once.ref)}".`;
    return { exit: { kind: 'deferred', message, rest: false } };
  }
  once.generation = entry.generation;
  machine.state.unsettled = including(machine.state.unsettled, [once.ref]);
  if (entry.state === 'unknown') return follow(step, checking.inheritDoubt(step, entry));
  const held = endIfItemHeld(step) ?? vetSend(step);
  return held ? release(step, held) : (reserveRate(step, step.activity) ?? begin(step));
}

/** Such a key does not name this item, so the item must name the key, or nobody could tell what holds it back. */
function noteIfBorrowed({ machine, thread }: OnceStep, { ref, within }: KeyEntry): void {
  const item = enclosingClaim(machine, thread);
  if (!item || ref.path !== undefined || (within && nameOf(within) === nameOf(item.ref))) return;
  if ((item.borrowed?.length ?? 0) < MOST_BORROWED) item.borrowed = including(item.borrowed ?? [], [ref]);
}

function begin(step: OnceStep): Move {
  if (isStopped(step.machine, step.thread)) return release(step, { exit: { kind: 'stopped' } });
  const { check, proof } = step.rules;
  noteOnceScene(step, check !== undefined);
  if (check && !proof && !step.once.before && step.machine.plan.version > 1) return checking.firstLook(step, check);
  step.once.phase = 'act';
  return act(step, step.node, step.activity);
}

function acted(step: OnceStep, outcome: StepOutcome): Move {
  const { machine, thread, rules } = step;
  account(step, outcome);
  const self = 'result' in outcome ? outcome.result.value : outcome.failure.value;
  const failure = 'failure' in outcome ? outcome.failure : undefined;
  if (rules.check?.usesSelf) thread.scope.names.self = self ?? null;
  // A script that was killed has no exit code of 0 either, so only an answer that came whole can be a refusal.
  const isWhole = machine.plan.version === 1 || failure?.doubt === undefined || failure.doubt === 'wrote';
  if (self !== undefined && isWhole && holds(step, rules.refused, 'once.refused', self) === true) {
    const message = `It was refused, so nothing happened. ${failure?.message ?? preview(self)}`;
    return release(step, {
      exit: { kind: 'error', message, status: failure?.status, passing: failure && isPassing(failure) },
    });
  }
  return 'result' in outcome ? succeeded(step, outcome.result) : failed(step, outcome.failure);
}

function failed(step: OnceStep, failure: StepFailure): Move {
  const { once } = step;
  once.phase = 'withdraw';
  if (failure.mayGoOn) once.caution = 'the worker that made the attempt may still be at it';
  if (failure.partlyAnswered) once.caution = 'the site had answered a write of its commit without an error';
  once.failure = { ...failure, value: undefined };
  if (failure.code === 'unsent') return release(step, failedToAct(step));
  return { wait: { kind: 'key', ref: once.ref, change: { kind: 'retract', token: once.token } } };
}

function succeeded(step: OnceStep, result: StepResult): Move {
  const { rules, once } = step;
  const { value, looks } = result;
  if (looks) once.before = looks.before;
  const objection = objectionTo(step, result);
  if (objection) return unclear(step, objection);
  const usual = looks ? { url: looks.after?.url ?? once.proof?.url ?? null } : value;
  const receipt = orError(() => (rules.receipt ? compute(step, rules.receipt, { self: value }) : usual));
  if (receipt instanceof ExpressionError) return unclear(step, receipt.message);
  const mayTestCheck = !looks || isUnseen(result);
  return done(step, receipt, mayTestCheck ? value : undefined);
}

/** Why a step that did not fail is not taken at its word. */
function objectionTo(step: OnceStep, result: StepResult): string | undefined {
  const { value, denial, silence, unconfirmed, looks } = result;
  const { confirmed } = step.rules;
  if (confirmed) {
    const isConfirmed = holds(step, confirmed, 'once.confirmed', value);
    if (isConfirmed === true) return undefined;
    return isConfirmed ? isConfirmed.message : `"confirmed" was false for ${preview(value)}`;
  }
  if (denial !== undefined && step.machine.plan.version > 1) {
    return `${denial}\nIf such an answer always means that nothing happened, say so with "refused".`;
  }
  if (silence !== undefined && !looks?.after?.found) {
    step.once.caution = 'the commit may have acted without a write';
    return silence;
  }
  if (!unconfirmed || !isUnseen(result)) return undefined;
  // A proof that looks in the wrong place would otherwise have every item sent twice.
  step.once.caution = 'the site had answered its commit without an error';
  return 'Its commit was made, but nothing showed that it worked.';
}

/** The step's proof was able to look ahead, and has not found the effect since. */
const isUnseen = ({ looks }: StepResult) => looks !== undefined && looks.before !== 'failed' && !looks.after?.found;

/** From here on the failed attempt can no longer record intent, so the key tells for sure whether it did. */
function retracted(step: OnceStep, entry: KeyEntry): Move {
  const { token, proof } = step.once;
  if (proof) step.once.before ??= entry.before;
  if (entry.state !== 'done' && holdOf(entry)?.token === token) return unclear(step, failureWithAdvice(step));
  noteSettled(step, step.once.ref);
  return entry.state === 'done' ? storedReceipt(step, entry.receipt) : failedToAct(step);
}

function failureWithAdvice({ node, rules, once: { failure } }: OnceStep): string {
  const { message = '', status = 0 } = failure ?? {};
  if (node.activity !== 'http' || rules.refused || status < 400 || status >= 500) return message;
  return `${message}\nIf this status always means that nothing happened, add "refused": "{{ self.status == ${status} }}" to its "once".`;
}

/** An attempt that never acted does not count against its rate, or a broken selector would use up a day's posts. */
function failedToAct(step: OnceStep): Move {
  const { failure } = step.once;
  if (!failure) throw new Error(`Step ${step.frame.path} withdrew without a failure.`);
  const giveBack = giveSlotBack(step.activity);
  return giveBack ? { wait: giveBack } : afterFailure(step, step.node, { ...failure, doubt: undefined });
}

const preview = (value: Value) => JSON.stringify(value).slice(0, 300);

function keyOf(visit: Visit, rules: Once): Pick<OnceVisit, 'ref' | 'edited'> {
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
  const firstRunId = (origin && !isInNotice(machine, thread) && runIdInKey(origin)) || runId;
  const key = computeKey(visit, rules.key, 'once.key').replaceAll(runId, () => firstRunId);
  return { kind: 'once', store: store ?? realm + machine.plan.id, key };
}

function storedReceipt(visit: Visit, receipt: Value): Move {
  const { machine, frame } = visit;
  const once = frame.activity?.once;
  frame.reused = true;
  log(visit, 'skipped', 'done before; using its receipt');
  if (once?.edited) warn(machine, `Step "${frame.path}" has another input now, but is "once" and was not run again.`);
  if (once) noteSettled(visit, once.ref);
  if (once?.ref.path !== undefined && machine.plan.version > 1) noteAct(visit, { key: once.ref });
  return { value: receipt };
}

/** @param confirmedBy The step's own value, if that confirmed the effect. The check may then be tested on it. */
function done(step: OnceStep, computed: Value, confirmedBy?: Value): Move {
  const { ref } = step.once;
  const receipt = showEnvMarks(computed, step.machine.plan.env);
  // A `key` that the user wrote says by itself what is the same effect.
  noteAct(step, ref.path === undefined ? undefined : { key: ref });
  const ending = finished(step, receipt);
  const audit = confirmedBy === undefined ? undefined : checking.beginAudit(step, receipt, confirmedBy);
  return settle(step, { state: 'done', receipt }, audit ?? ending);
}

function release(step: OnceStep, afterwards: Move): Move {
  step.once.phase = 'withdraw';
  return settle(step, { state: 'free' }, afterwards);
}

function unknown(step: OnceStep, finding: string): Move {
  const { thread, rules, once } = step;
  const { ref, doubt: reason = '', before } = once;
  const gathered = rules.check?.usesSelf && showEnvMarks(thread.scope.names.self ?? null, step.machine.plan.env);
  const self = JSON.stringify(gathered ?? null).length <= LARGEST_KEPT_SELF ? gathered : undefined;
  once.finding = finding;
  noteAct(step, { key: ref });
  const ending = reportUnknown(step, ref, [finding, reason].filter(Boolean).join('\n'));
  return settle(step, { state: 'unknown', reason, before, self }, ending);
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
