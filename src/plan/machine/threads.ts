import { grouped, LIMITS } from '../../protocol/limits.ts';
import type { LogEntry } from '../../protocol/run.ts';
import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import { itemPrefixOf } from '../places.ts';
import type { DoNode, Once, PlanNode, Procedure } from '../plan.ts';
import type { Task } from './effects.ts';
import type {
  ActivityVisit,
  Event,
  Frame,
  ItemClaim,
  Machine,
  Move,
  OnceVisit,
  Scope,
  Thread,
  Trouble,
} from './state.ts';

const TROUBLES_KEPT = 10;
const WARNINGS_KEPT = 20;

/** A thread at one of its frames: what every step's handler is given. */
export interface Visit {
  machine: Machine;
  thread: Thread;
  frame: Frame;
}

/** A visit to a `once` step that has asked for its key. */
export interface OnceStep extends Visit {
  node: DoNode;
  rules: Once;
  activity: ActivityVisit;
  once: OnceVisit;
}

export function nodeOf({ machine, frame }: Pick<Visit, 'machine' | 'frame'>): PlanNode {
  const node = machine.plan.nodes[frame.node];
  if (!node) throw new Error(`The plan has no node ${frame.node}.`);
  return node;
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

export function addChore(thread: Thread, chore: Task): void {
  thread.chores = [...(thread.chores ?? []), chore];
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

/** The step's label from its `dedup` item on, which is the same in every run of that item. */
export const labelInItem = ({ machine, thread, frame }: Visit) =>
  frame.path.slice(enclosingClaim(machine, thread)?.pathStart ?? 0);

export const isInNotice = (machine: Machine, thread: Thread) =>
  lineage(machine, thread).some(({ role }) => role === 'notice');

/** The `once` step whose check the thread is running. */
export function enclosingCheck(machine: Machine, thread: Thread, except?: Frame): OnceVisit | undefined {
  for (const frame of lineage(machine, thread).flatMap(({ stack }) => stack)) {
    const once = frame.activity?.once;
    if (once && frame !== except && ['first-look', 'check', 'audit'].includes(once.phase)) return once;
  }
  return undefined;
}

/** The thread is running a target's login steps. */
export const isLoggingIn = (machine: Machine, thread: Thread) =>
  machine.plan.logins !== undefined &&
  lineage(machine, thread).some(({ stack }) => stack.some(({ loggingIn }) => loggingIn));

/** A notice, a check or a login is no part of the run's own work: it is never reused, and no budget holds it back. */
export const isAside = (machine: Machine, thread: Thread) =>
  isInNotice(machine, thread) || enclosingCheck(machine, thread) !== undefined || isLoggingIn(machine, thread);

/**
 * In a retry: the step is, follows or lies in the one that `--from` names. An item that has sent something is spared if
 * that step lies ahead of its loop, since people name a list's step to get its new items and not to send the old again.
 */
export function isAfresh(visit: Visit): boolean {
  const threads = lineage(visit.machine, visit.thread);
  const frames = threads.flatMap(({ stack }) => stack);
  if (!frames.some(({ afresh }) => afresh)) return false;
  const { from } = visit.machine.state.inheritance ?? {};
  const isNamed = (frame: Frame) => from === frame.path || from === nodeOf({ ...visit, frame }).name;
  return !hasItemSent(visit) || threads.find(({ role }) => role === 'item')?.afresh === true || frames.some(isNamed);
}

/** In a retry: the step is in an item that has sent something to a site, or may have. */
export function hasItemSent({ machine: { plan, state }, frame }: Visit): boolean {
  const item = itemPrefixOf(frame.path);
  return plan.version > 1 && item !== '' && state.inheritance?.progress.sent[`/${item}`] === true;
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
    const phase = frame.activity?.once?.phase;
    if (phase === 'check' || phase === 'audit') break;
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
export function flawCheck({ machine, thread }: Visit, flaw: 'warned' | 'failed'): void {
  const once = enclosingCheck(machine, thread);
  if (once?.look) once.look.flaw = once.look.flaw === 'failed' ? 'failed' : flaw;
  else if (once) once.checkFlawed = true;
}

/** What goes wrong in a look only spoils that look. The step itself says how it ended. */
const isInLook = ({ machine, thread, frame }: Visit) => enclosingCheck(machine, thread, frame)?.look !== undefined;

/** Keeps the run from being a success, unless it arose in a notice. */
export function addTrouble(visit: Visit, trouble: Trouble): void {
  const { machine, thread } = visit;
  const { state } = machine;
  flawCheck(visit, 'failed');
  if (isInLook(visit)) return;
  if (isInNotice(machine, thread)) {
    warn(machine, `In a notice: ${trouble.message}`);
    return;
  }
  state.troubleCount++;
  const firstOfItsKind = !state.troubles.some(({ reason }) => reason === trouble.reason);
  if (firstOfItsKind || state.troubles.length < TROUBLES_KEPT) state.troubles.push(trouble);
}

/** Keeps every enclosing item's key from being marked done. */
export function keepItemOpen(visit: Visit, how: NonNullable<Thread['unfinished']>): void {
  const { machine, thread } = visit;
  if (isInLook(visit)) return;
  for (const enclosing of lineage(machine, thread)) if (enclosing.unfinished !== 'unknown') enclosing.unfinished = how;
}

/** Keeps a dry run from calling the step done, or any step or item around it. */
export function markLeftOut({ machine, thread }: Visit): void {
  if (isAside(machine, thread)) return;
  for (const enclosing of lineage(machine, thread))
    for (const each of [enclosing, ...enclosing.stack]) each.leftOut = true;
}

/** The run's reason for a failure that it went on from. */
export function failureReason({ machine, thread }: Visit): Trouble['reason'] {
  return lineage(machine, thread).some(({ role }) => role === 'item') ? 'items' : 'error';
}

/** A browser step without `open` goes on where the last one left off, even if that one was reused. */
export function leavePage({ thread }: Visit, platform: string, value: Value): void {
  if (isMap(value) && typeof value.url === 'string') thread.pages = { ...thread.pages, [platform]: value.url };
}

export function takePage({ machine, thread }: Visit, platform: string): string | undefined {
  const holders = lineage(machine, thread).filter(({ pages }) => pages?.[platform] !== undefined);
  const url = holders[0]?.pages?.[platform];
  for (const { pages } of holders) delete pages?.[platform];
  return url;
}

export const threadCount = ({ state }: Machine) => Object.keys(state.threads).length;

/** Fails the step if the run has no room for this many more threads. */
export function refuseCrowd(machine: Machine, more: number): Move | undefined {
  if (threadCount(machine) + more <= LIMITS.threads) return undefined;
  const message = `More than ${grouped(LIMITS.threads)} branches would run at once. Does a branch start itself again without end?`;
  return { exit: { kind: 'error', message, permanent: true } };
}
