import { INBOX_KINDS } from '../../protocol/inbox-kinds.ts';
import type { Value } from '../../protocol/value.ts';
import { formatDuration } from '../duration.ts';
import { ExpressionError } from '../expressions/evaluate.ts';
import type { Block } from '../plan.ts';
import { blocksOf } from '../walk.ts';
import { park, reportEnd } from './children.ts';
import { endDetached } from './detached.ts';
import { noteSetback } from './drafts.ts';
import { isWait } from './effects.ts';
import { describeError, nextCommand, recordOf } from './ending.ts';
import { notePassed } from './fresh-reads.ts';
import { noteEnd, noteUnderWay } from './journal.ts';
import { afterLoginSteps } from './logins.ts';
import { sendNotice } from './notices.ts';
import { returnUnusedSlot } from './rate.ts';
import { afterRepairAnswer } from './repairs.ts';
import { keepValue, watchForFrom } from './reuse.ts';
import { mustWaitItsTurn } from './shared-vars.ts';
import type { Ending, Event, Exit, Frame, Machine, Move, StepErrorExit, Thread } from './state.ts';
import { handle } from './steps.ts';
import {
  addTrouble,
  deadlineOf,
  enclosingCheck,
  enclosingClaim,
  failureReason,
  flawCheck,
  isStopped,
  keepItemOpen,
  log,
  nextId,
  nodeOf,
  tell,
  type Visit,
  warn,
} from './threads.ts';
import { ledgerFailed, reportUnreached } from './unknown-effects.ts';
import { compute, computeDuration, computeFlag } from './values.ts';
import { leaveOut } from './waits.ts';

/** Gives a thread its turn: one event in, and at most one step further. */
export function takeTurn(machine: Machine, thread: Thread, event: Event): void {
  const frame = thread.stack.at(-1);
  if (event.kind === 'run' && event.block !== null) startStep(machine, thread, event.block);
  else if (event.kind === 'run') tell(machine, thread, { kind: 'block-ended', ending: { value: thread.last } });
  else if (frame) perform({ machine, thread, frame }, decide({ machine, thread, frame }, event));
  else if (event.kind === 'block-ended') endThread(machine, thread, event.ending);
}

/** The checkpoint: between two steps is where a stop or an enclosing time limit takes hold. */
function interruption(machine: Machine, thread: Thread): Exit | undefined {
  if (isStopped(machine, thread)) return { kind: 'stopped' };
  return machine.state.now >= deadlineOf(machine, thread) ? { kind: 'overdue' } : undefined;
}

function startStep(machine: Machine, thread: Thread, node: NonNullable<Block>): void {
  const exit = interruption(machine, thread);
  if (exit) {
    tell(machine, thread, { kind: 'block-ended', ending: { exit } });
    return;
  }
  if (mustWaitItsTurn(machine, thread, node)) {
    thread.waiting = { id: nextId(thread), effect: { kind: 'turn', node } };
    park(machine, thread);
    return;
  }
  const { scope } = thread;
  const frame: Frame = { node, path: '', attempt: 1, interruptions: 0 };
  const visit = { machine, thread, frame };
  const { name, when } = nodeOf(visit);
  frame.path = scope.path + name;
  thread.stack.push(frame);
  const skipped = when && guarded(visit, () => (computeFlag(visit, when, 'if') ? undefined : 'skip'));
  if (skipped === 'skip') {
    watchForFrom(visit, name);
    noteEnd(visit, 'skipped');
    notePassed(visit);
    notePassed(visit, blocksOf(nodeOf(visit), machine.plan));
    leave(visit, null);
    return;
  }
  // A skipped visit is not counted, so that a `once` key does not depend on how often a loop passed it by.
  const visits = (Object.hasOwn(scope.visits, name) ? (scope.visits[name] ?? 0) : 0) + 1;
  scope.visits[name] = visits;
  if (visits > 1) frame.path += `~${visits}`;
  watchForFrom(visit, name);
  perform(visit, skipped ?? decide(visit, { kind: 'start' }));
}

function guarded<T>(visit: Visit, evaluate: () => T): T | Move {
  try {
    return evaluate();
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    if (visit.machine.state.leftOut) {
      const [cause] = error.message.split('. ');
      const advice = 'If the step that yields it changes nothing, mark that one "readOnly".';
      return leaveOut(visit, `it needs a value that was left out (${cause}). ${advice}`);
    }
    return { exit: { kind: 'error', message: error.message, permanent: true } };
  }
}

function decide(visit: Visit, event: Event): Move {
  const { frame, thread, machine } = visit;
  const { afterwards } = frame;
  frame.afterwards = undefined;
  if (event.kind === 'reply' && event.reply.kind === 'ledger-failed') return ledgerFailed(visit, event.reply);
  if (afterwards && event.kind === 'reply') return afterwards;
  if (frame.repairing && event.kind === 'reply') return afterRepairAnswer(visit, event.reply);
  if (frame.repairing && event.kind === 'block-ended') return event.ending;
  if (frame.handling && event.kind === 'block-ended') return event.ending;
  if (frame.loggingIn && event.kind === 'block-ended') return afterLoginSteps(visit, event.ending);
  // Between two attempts there is nothing for the step itself to clean up.
  if (afterwards && 'restart' in afterwards && !frame.activity && event.kind === 'block-ended') return event.ending;
  const node = nodeOf(visit);
  return guarded(visit, () => {
    if (event.kind === 'start' && node.timeout && node.kind !== 'do' && !frame.item) {
      frame.deadline = machine.state.now + computeDuration({ machine, thread }, node.timeout, 'timeout');
    }
    return handle(visit, node, event);
  });
}

function perform(visit: Visit, move: Move): void {
  const { machine, thread, frame } = visit;
  if ('exit' in move) returnUnusedSlot(visit);
  const chore = thread.chores?.shift();
  if (chore) {
    frame.afterwards = move;
    thread.waiting = { id: nextId(thread), effect: chore };
  } else if ('value' in move) {
    if (!frame.item) thread.last = move.value;
    noteEnd(visit, move);
    keepValue(visit, move.value);
    leave(visit, move.value);
  } else if ('exit' in move) {
    raise(visit, move.exit);
  } else if ('enter' in move) {
    noteUnderWay(visit, 'running');
    thread.last = null;
    tell(machine, thread, { kind: 'run', block: move.enter });
  } else if ('jump' in move) {
    for (const left of thread.stack.slice(-move.leaves - 1).reverse()) {
      noteEnd({ machine, thread, frame: left }, { value: null });
      pop(machine, thread);
    }
    tell(machine, thread, { kind: 'run', block: move.jump });
  } else if ('join' in move) {
    noteUnderWay(visit, 'running');
    if (frame.join?.active.length === 0) park(machine, thread);
  } else {
    const resumes = 'restart' in move || isWait(move.wait);
    const exit = resumes && interruption(machine, thread);
    if ('wait' in move) frame.afterwards = move.afterwards;
    else frame.afterwards = exit ? move : undefined;
    if (exit) tell(machine, thread, { kind: 'block-ended', ending: { exit } });
    else if ('restart' in move) tell(machine, thread, { kind: 'start' });
    else {
      noteUnderWay(visit, isWait(move.wait) ? 'waiting' : 'running');
      thread.waiting = { id: nextId(thread), effect: move.wait };
      if (move.wait.kind === 'person' && INBOX_KINDS[move.wait.item.kind].letsOthersGoOn) park(machine, thread);
    }
  }
}

function pop(machine: Machine, thread: Thread, passed = true): void {
  const frame = thread.stack.pop();
  if (frame?.handling) thread.scope.names.error = frame.handling.outer;
  const topLevel = thread.role === 'main' && thread.stack.length === 0;
  const { state } = machine;
  if (!frame || !passed || !topLevel || state.passed.includes(frame.node)) return;
  state.passed.push(frame.node);
  if (frame.leftOut) state.passedLeftOut = [...(state.passedLeftOut ?? []), frame.node];
}

/** Finishes a step with a value, and goes on to the next. */
function leave(visit: Visit, value: Value): void {
  const { machine, thread, frame } = visit;
  const { id, next } = nodeOf(visit);
  pop(machine, thread);
  if (frame.item) {
    endThread(machine, thread, { value });
    return;
  }
  if (id !== undefined) {
    thread.scope.steps[id] = frame.handling ? null : value;
    if (!frame.handling) thread.scope.errors[id] = null;
  }
  tell(machine, thread, { kind: 'run', block: next });
}

function raise(visit: Visit, raised: Exit): void {
  const { machine, thread, frame } = visit;
  const exit = timedOut(visit, raised) ?? raised;
  if (exit.kind === 'error' && !frame.item && !frame.handling && recover(visit, exit)) return;
  noteEnd(visit, { exit });
  pop(machine, thread, exit.kind === 'return');
  if (frame.item) endThread(machine, thread, { exit });
  else tell(machine, thread, { kind: 'block-ended', ending: { exit } });
}

/** At the step whose time limit it was, being overdue turns into an error of that step. */
function timedOut({ machine, frame }: Visit, exit: Exit): StepErrorExit | undefined {
  if (exit.kind !== 'overdue' || frame.deadline === undefined || machine.state.now < frame.deadline) return undefined;
  return { kind: 'error', message: 'It ran past its "timeout". Raise that if the step needs longer.' };
}

/** Follows `retry` and `onError`. False if the error goes on to the enclosing step. */
function recover(visit: Visit, error: StepErrorExit): boolean {
  const { machine, thread, frame } = visit;
  const { id, source, retry, onError } = nodeOf(visit);
  const arisesHere = error.origin === undefined;
  if (arisesHere) log(visit, 'failed', error.message);
  error.origin ??= `Step "${frame.path}" (${source.file}:${source.line})`;
  const claim = enclosingClaim(machine, thread);
  const check = enclosingCheck(machine, thread, frame);
  if (claim?.approvals && !check && arisesHere) noteSetback(visit, claim, error);
  frame.deadline = undefined;
  frame.join = undefined;
  frame.repairing = undefined;

  const retrying = retry && frame.attempt < retry.attempts && !error.permanent && !isStopped(machine, thread);
  const delay = retrying && guarded(visit, () => computeDuration(visit, retry.delay, 'retry.delay'));
  if (retry && typeof delay === 'number') {
    frame.attempt++;
    log(visit, 'note', `Attempt ${frame.attempt} of ${retry.attempts} in ${formatDuration(delay)}.`);
    perform(visit, { wait: { kind: 'timer', until: machine.state.now + delay }, afterwards: { restart: true } });
    return true;
  }

  const described = { ...error.details, message: error.message, status: error.status ?? null };
  if (id !== undefined) {
    thread.scope.steps[id] = null;
    thread.scope.errors[id] = described;
  }
  if (onError === undefined) return false;
  if (check?.look) flawCheck(visit, 'failed');
  if (onError === 'partial') {
    addTrouble(visit, { reason: failureReason(visit), message: describeError(error) });
    keepItemOpen(visit, 'undone');
  }
  frame.activity = undefined;
  frame.handling = { outer: thread.scope.names.error ?? null, message: error.message };
  thread.scope.names.error = described;
  perform(visit, { enter: typeof onError === 'object' ? onError.handler : null });
  return true;
}

function endThread(machine: Machine, thread: Thread, reached: Ending): void {
  const returned = 'exit' in reached && reached.exit.kind === 'return' ? { value: reached.exit.value } : undefined;
  const ending = returned ?? reached;
  if (thread.role === 'main') endRun(machine, returned ?? withResult(machine, thread, reached));
  else if (thread.role === 'detached') endDetached(machine, thread, ending);
  else if (thread.role !== 'notice') reportEnd(machine, thread, ending);
  else if ('exit' in ending && ending.exit.kind === 'error')
    warn(machine, `A notice failed. ${describeError(ending.exit)}`);
  delete machine.state.threads[thread.id];
}

function withResult(machine: Machine, thread: Thread, ending: Ending): Ending {
  const result = machine.plan.procedures[machine.plan.id]?.result;
  if (!result || 'exit' in ending) return ending;
  try {
    return { value: compute({ machine, thread }, result) };
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    if (machine.state.leftOut) return { value: null };
    return { exit: { kind: 'error', message: error.message, origin: 'The "result"' } };
  }
}

function endRun(machine: Machine, ending: Ending): void {
  machine.state.ending = ending;
  reportUnreached(machine);
  if ('exit' in ending && ending.exit.kind === 'deferred') warn(machine, ending.exit.message);
  const { status, reason = '', error = '' } = recordOf(machine);
  if (status !== 'success')
    sendNotice(machine, 'end', { status, reason, error, command: nextCommand(machine, reason) });
}
