import { isIdempotentMethod } from '../../protocol/http.ts';
import { runKeyOf } from '../../protocol/run-ref.ts';
import { addUsage } from '../../protocol/usage.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { showEnvMarks } from '../env-refs.ts';
import type { DoNode } from '../plan.ts';
import type { StepFailure, StepOutcome } from '../step-outcome.ts';
import { hasEffect } from '../walk.ts';
import { recall, remember } from './answers.ts';
import { vetSend } from './drafts.ts';
import type { Wait } from './effects.ts';
import { noteEffect } from './findings.ts';
import { inboxItem, inboxOf } from './inbox.ts';
import { logIn, noteLoggedIn } from './logins.ts';
import { fingerprintOf, steadyPartOf } from './memory.ts';
import { awaitSlot, rateLimit, reserveRate } from './rate.ts';
import { applyRepairs, awaitGuessedPage, awaitRepair, noteGuessedPage, repairRules } from './repairs.ts';
import { reuse } from './reuse.ts';
import { noteWhereCheckLooks } from './scenes.ts';
import type { ActivityVisit, Event, Machine, Move } from './state.ts';
import {
  addTrouble,
  deadlineOf,
  enclosingCheck,
  enclosingClaim,
  flawCheck,
  isAside,
  isLoggingIn,
  isShielded,
  keepItemOpen,
  leavePage,
  log,
  markLeftOut,
  nextId,
  nodeOf,
  takePage,
  type Visit,
  warn,
} from './threads.ts';
import { afterCutOff, afterLookUp, endIfItemHeld, lookUpCutOff } from './unknown-effects.ts';
import { compute, computeDuration } from './values.ts';
import { cutOffWithoutKey } from './version-1/keys.ts';
import { leaveOut } from './waits.ts';

const MOST_INTERRUPTIONS = 5;
const AFTER_INTERRUPTION_MS = 500;
const PREVIEW_CHARS = 2000;

/** What `act` needs to know of a step. An agent's turns and tool calls have no node of their own. */
export type ActivityRules = Pick<DoNode, 'activity' | 'repeat' | 'inDryRun' | 'stopGraceMs' | 'platform' | 'once'>;

/** A step that touches the world, without `once`. That builds on the parts exported here. */
export function activityStep(visit: Visit, node: DoNode, event: Event): Move {
  if (event.kind === 'block-ended') return event.ending;
  if (event.kind !== 'reply') return start(visit, node);
  const { reply } = event;
  if (reply.kind === 'rate') return awaitSlot(visit, reply.slot, { restart: true });
  if (reply.kind === 'peek') return afterLookUp(visit, reply.entries);
  if (reply.kind !== 'step') throw new Error(`Step ${visit.frame.path} got a stray ${reply.kind}.`);
  account(visit, reply.outcome);
  if ('failure' in reply.outcome) return afterFailure(visit, node, reply.outcome.failure);
  const { value, onlyRead } = reply.outcome.result;
  visit.frame.onlyRead = onlyRead;
  if (node.activity === 'llm') remember(visit, null, value);
  return finished(visit, value);
}

function start(visit: Visit, node: DoNode): Move {
  const earlier = node.activity === 'llm' ? recall(visit, null) : undefined;
  if (earlier) return earlier;
  if (!withinBudget(visit)) return { exit: { kind: 'budget' } };
  const activity = visit.frame.activity ?? prepare(visit, node);
  const reused = reuse(visit, activity.input);
  if (reused) return asIfRun(visit, node, reused);
  // A dry run really logs in, or it could rehearse nothing.
  if (visit.machine.state.facts.dryRun && !isLoggingIn(visit.machine, visit.thread))
    return dryRun(visit, node, activity);
  return (
    reasonNotToAct(visit, node) ??
    awaitGuessedPage(visit, node) ??
    reserveRate(visit, activity) ??
    act(visit, node, activity)
  );
}

/** The move to make in place of acting: the step was cut off before, its item is held, or its approval has lapsed. */
function reasonNotToAct(visit: Visit, node: DoNode): Move | undefined {
  const { machine, thread } = visit;
  if (!hasEffect(node) || machine.plan.version === 1 || isAside(machine, thread)) return undefined;
  // A held item must get as far as its check, so the steps that are harmless still run.
  return lookUpCutOff(visit) ?? (node.repeat === 'harmless' ? undefined : endIfItemHeld(visit)) ?? vetSend(visit);
}

/** Leaves behind what later steps expect of this one. */
function asIfRun(visit: Visit, { activity, platform }: DoNode, move: Move): Move {
  if (!('value' in move)) return move;
  if (activity === 'llm') remember(visit, null, move.value);
  if (activity === 'browser' && platform !== undefined) leavePage(visit, platform, move.value);
  return move;
}

export function finished(visit: Visit, value: Value): Move {
  if (visit.frame.leftOut) log(visit, 'skipped', 'dry run: its commit was left out');
  else log(visit, 'finished', 'done');
  return { value };
}

/** Evaluates all that can fail before anything is claimed or reserved. */
export function prepare(visit: Visit, node: DoNode): ActivityVisit {
  visit.frame.activity = {
    input: compute(visit, node.input),
    timeoutMs: computeDuration(visit, node.timeout, 'timeout'),
    rate: node.rate && rateLimit(visit, node.rate),
  };
  visit.frame.input = visit.frame.activity.input;
  applyRepairs(visit, visit.frame.activity);
  return visit.frame.activity;
}

export function dryRun(visit: Visit, node: ActivityRules, activity: ActivityVisit): Move {
  if (node.inDryRun === 'rehearse') {
    visit.machine.state.leftOut = true;
    markLeftOut(visit);
  }
  if (node.inDryRun !== 'skip') return act(visit, node, activity);
  const input = JSON.stringify(showEnvMarks(activity.input, visit.machine.plan.env));
  const shown = input.length > PREVIEW_CHARS ? `${input.slice(0, PREVIEW_CHARS)}…` : input;
  return leaveOut(visit, `would run ${node.activity} ${shown}`);
}

export function act(visit: Visit, node: ActivityRules, activity: ActivityVisit): Move {
  applyRepairs(visit, activity);
  const { input, timeoutMs, once } = activity;
  const { machine, thread, frame } = visit;
  const { facts, now } = machine.state;
  const claim = enclosingClaim(machine, thread);
  const shielded = isShielded(machine, thread);
  const logsIn = isLoggingIn(machine, thread) || undefined;
  const rehearse = facts.dryRun && !logsIn && node.inDryRun === 'rehearse';
  if (node.platform !== undefined && !logsIn && node.activity !== 'proof')
    activity.resumeAt ??= takePage(visit, node.platform);
  // How often a check has to look is not the user's choice, so it spends none of the budget's steps.
  if (!enclosingCheck(machine, thread)?.look) machine.state.spent.steps++;
  activity.starts = (activity.starts ?? 0) + 1;
  noteWhereCheckLooks(visit);
  log(visit, 'started', node.activity);
  const call = {
    activity: node.activity,
    label: frame.path,
    input,
    // Cutting a `once` step short would only leave its effect in doubt.
    timeoutMs: once ? timeoutMs : Math.max(1, Math.min(timeoutMs, deadlineOf(machine, thread) - now)),
    repeat: once ? 'never' : rehearse || logsIn ? 'after-crash' : repeatOf(node, input),
    onlyReads: node.inDryRun === 'run',
    shielded,
    stopGraceMs: once || shielded ? null : node.stopGraceMs,
    platform: node.platform,
    needsPrice: facts.budget.usd !== undefined && facts.realm === undefined ? true : undefined,
    planVersion: machine.plan.version,
    rehearse,
    resumeAt: activity.resumeAt,
    visit: JSON.stringify(
      claim
        ? [claim.ref, claim.generation, frame.path.slice(claim.pathStart)]
        : [facts.origin ?? runKeyOf(facts), frame.path],
    ),
    once: once && {
      ref: once.ref,
      token: once.token,
      generation: once.generation,
      before: once.before,
      proof: once.proof,
    },
    logsIn,
    repairs: repairRules(visit),
  } as const;
  return { wait: { kind: 'step', call } };
}

/** An expression may yield a request's method, so only the input tells whether it bears repeating. */
function repeatOf({ activity, repeat }: ActivityRules, input: Value): ActivityRules['repeat'] {
  const isIdempotent = activity === 'http' && isMap(input) && isIdempotentMethod(String(input.method));
  return repeat === 'never' && isIdempotent ? 'after-crash' : repeat;
}

/** What follows a failure that left no `once` effect in doubt. */
export function afterFailure(visit: Visit, node: ActivityRules, failure: StepFailure): Move {
  const { machine, frame } = visit;
  const { code, message, status, output } = failure;
  if (node.repeat === 'never' && !node.once) {
    if (machine.plan.version > 1 && failure.doubt) return afterCutOff(visit, failure);
    if (machine.plan.version === 1 && code === 'interrupted') return cutOffWithoutKey(visit, message);
  }
  if (frame.activity?.starts && code !== 'error' && code !== 'interrupted') frame.activity.starts--;
  if (code === 'cancelled') return { exit: { kind: 'stopped' } };
  if (code === 'login') return logIn(visit, node.platform, message);
  if (code === 'repair' && failure.repair) return awaitRepair(visit, failure.repair);
  if (code === 'environment') return { wait: environmentWait(visit, failure), afterwards: { restart: true } };
  if (code === 'interrupted' && ++frame.interruptions <= MOST_INTERRUPTIONS) {
    log(visit, 'note', `${message} Running the step again.`);
    return { wait: { kind: 'timer', until: machine.state.now + AFTER_INTERRUPTION_MS }, afterwards: { restart: true } };
  }
  return {
    exit: { kind: 'error', message, status, output, permanent: code === 'permanent', passing: isPassing(failure) },
  };
}

export function isPassing({ code, status = 0 }: StepFailure): true | undefined {
  return code === 'unsent' || code === 'interrupted' || status >= 500 || [401, 408, 429].includes(status) || undefined;
}

/** A run has one such item at a time. Once it is settled, a step that still lacks something asks anew. */
export function environmentWait(visit: Visit, { message: text, variables = [] }: StepFailure): Wait {
  const title = `Supply ${variables.join(', ')}`;
  const item =
    inboxOf(visit.machine).find(({ kind }) => kind === 'environment') ??
    inboxItem(visit, nextId(visit.thread), { kind: 'environment', title, text, variables });
  return { kind: 'person', item };
}

export function account(visit: Visit, outcome: StepOutcome): void {
  const { machine, thread, frame } = visit;
  const { state } = machine;
  const { usage, counts, screenshot, warnings = [] } = 'result' in outcome ? outcome.result : outcome.failure;
  const node = nodeOf(visit);
  if ('result' in outcome && node.kind === 'do') {
    noteLoggedIn(visit, node.platform);
    noteGuessedPage(visit, node, outcome.result);
  }
  noteEffect(visit, outcome);
  if (usage) state.spent.usage = addUsage(state.spent.usage, usage);
  if (usage) frame.usage = addUsage(frame.usage, usage);
  if (screenshot) frame.screenshot = screenshot;
  if (counts && (counts.completed < counts.total || state.stop)) frame.incomplete = true;
  if (counts && thread.role === 'main' && thread.stack.length === 1) state.counts = counts;
  if (counts && 'result' in outcome && counts.completed < counts.total && !state.stop) {
    const message = `Step "${frame.path}" completed ${counts.completed} of its ${counts.total} steps.`;
    addTrouble(visit, { reason: 'items', message });
  }
  if (counts && counts.completed < counts.total) keepItemOpen(visit, 'undone');
  const check = enclosingCheck(machine, thread);
  if (check?.phase !== 'first-look' && check?.phase !== 'audit') for (const warning of warnings) warn(machine, warning);
  if (warnings.length > 0) flawCheck(visit, 'warned');
  if (check?.look && 'result' in outcome && !usage)
    check.look.seen.push(fingerprintOf(machine, steadyPartOf(outcome.result.value)));
  if (usage?.usd === null && state.facts.budget.usd !== undefined) {
    state.overBudget ??=
      'The price of a model is not known, so the dollar budget cannot be kept. Add it to config/models.json.';
  }
}

export function withinBudget({ machine, thread }: Visit): boolean {
  if (isAside(machine, thread)) return true;
  machine.state.overBudget ??= exhaustedBudget(machine);
  return machine.state.overBudget === undefined;
}

function exhaustedBudget({ state: { facts, spent } }: Machine): string | undefined {
  const { usd, tokens, steps } = facts.budget;
  const tokensSpent = (spent.usage?.inputTokens ?? 0) + (spent.usage?.outputTokens ?? 0);
  const usdSpent = spent.usage?.usd ?? 0;
  if (steps !== undefined && spent.steps >= steps) return `The budget of ${steps} steps is used up.`;
  if (tokens !== undefined && tokensSpent > tokens)
    return `The budget of ${tokens} tokens is used up (${tokensSpent}).`;
  if (usd !== undefined && usdSpent > usd) return `The budget of $${usd} is used up ($${usdSpent.toFixed(4)}).`;
  return undefined;
}
