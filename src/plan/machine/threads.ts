import type { LogEntry } from '../../protocol/run.ts';
import type { ValueMap } from '../../protocol/value.ts';
import type { Procedure } from '../plan.ts';
import type { Event, Frame, ItemClaim, Machine, Scope, Thread, Trouble } from './state.ts';

const TROUBLES_KEPT = 10;
const WARNINGS_KEPT = 20;

/** A thread at one of its frames: what every step's handler is given. */
export interface Visit {
  machine: Machine;
  thread: Thread;
  frame: Frame;
}

export function rootScope(procedure: Procedure, config: ValueMap, path: string): Scope {
  const unset = () => Object.fromEntries(procedure.stepIds.map((id) => [id, null]));
  return { path, visits: {}, steps: unset(), errors: unset(), items: unset(), names: {}, root: { config, vars: {} } };
}

export function addThread(machine: Machine, seed: Omit<Thread, 'last' | 'counter'>, event: Event): void {
  const thread = { ...seed, last: null, counter: 0 };
  machine.state.threads[thread.id] = thread;
  tell(machine, thread, event);
}

/** Ends the thread's wait and gives it a turn. */
export function tell(machine: Machine, thread: Thread, event: Event): void {
  if (!thread.event) machine.state.runnable.push(thread.id);
  thread.waiting = undefined;
  thread.event = event;
}

/** An id that no other use in this run shares. */
export const nextId = (thread: Thread) => `${thread.id}/${++thread.counter}`;

/** The thread, its parent, and so on. */
export function lineage({ state }: Machine, thread: Thread): Thread[] {
  const line = [];
  for (let at: Thread | undefined = thread; at; at = at.parent && state.threads[at.parent.id]) line.push(at);
  return line;
}

export function enclosingClaim(machine: Machine, thread: Thread): ItemClaim | undefined {
  return lineage(machine, thread).find(({ claim }) => claim)?.claim;
}

/** A `stop` waits for a notice, and for a `once` step that is finding out whether it acted. */
export function isShielded(machine: Machine, thread: Thread): boolean {
  return lineage(machine, thread).some(
    ({ role, stack }) => role === 'notice' || stack.some(({ activity }) => activity?.once?.phase === 'check'),
  );
}

export function isStopped(machine: Machine, thread: Thread): boolean {
  const { stop } = machine.state;
  return stop === 'now' || (stop !== undefined && !isShielded(machine, thread));
}

/** The earliest time limit of the steps that the thread is inside. A check is not held to those around its step. */
export function deadlineOf(machine: Machine, thread: Thread): number {
  let deadline = Number.POSITIVE_INFINITY;
  for (const frame of lineage(machine, thread).flatMap(({ stack }) => stack.toReversed())) {
    if (frame.activity?.once?.phase === 'check') break;
    deadline = Math.min(deadline, frame.deadline ?? deadline);
  }
  return deadline;
}

export function log({ machine, frame }: Visit, event: LogEntry['event'], text: string): void {
  if (machine.plan.nodes[frame.node]?.plumbing && (event === 'started' || event === 'finished')) return;
  machine.log.push({ time: new Date(machine.state.now).toISOString(), event, step: frame.path, text });
}

export function warn(machine: Machine, text: string): void {
  const { warnings, now } = machine.state;
  if (warnings.includes(text)) return;
  if (warnings.length < WARNINGS_KEPT) warnings.push(text);
  machine.log.push({ time: new Date(now).toISOString(), event: 'warning', text });
}

/** If the visit is part of a `once` step's check, that check can no longer prove the effect absent. */
export function flawCheck({ machine, thread }: Visit): void {
  for (const { activity } of lineage(machine, thread).flatMap(({ stack }) => stack)) {
    if (activity?.once?.phase === 'check') activity.once.checkFlawed = true;
  }
}

/** Keeps the run from being a success, unless it arose in a notice. */
export function addTrouble(visit: Visit, trouble: Trouble): void {
  const { machine, thread } = visit;
  const { state } = machine;
  flawCheck(visit);
  if (lineage(machine, thread).some(({ role }) => role === 'notice')) {
    warn(machine, `In a notice: ${trouble.message}`);
    return;
  }
  state.troubleCount++;
  const firstOfItsKind = !state.troubles.some(({ reason }) => reason === trouble.reason);
  if (firstOfItsKind || state.troubles.length < TROUBLES_KEPT) state.troubles.push(trouble);
}

/** Keeps every enclosing item's key from being marked done. */
export function markUnfinished({ machine, thread }: Visit, how: NonNullable<Thread['unfinished']>): void {
  for (const enclosing of lineage(machine, thread)) if (enclosing.unfinished !== 'unknown') enclosing.unfinished = how;
}

/** The run's reason for a failure that it went on from. */
export function failureReason({ machine, thread }: Visit): Trouble['reason'] {
  return lineage(machine, thread).some(({ role }) => role === 'item') ? 'items' : 'error';
}
