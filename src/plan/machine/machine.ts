import { type Answer, takesAnswer } from '../../protocol/inbox-kinds.ts';
import { mergeDeep, type Value, type ValueMap } from '../../protocol/value.ts';
import { operationsSpent, spend } from '../expressions/cel/operations.ts';
import type { Plan } from '../plan.ts';
import { wake } from './children.ts';
import { isWait, type Reply, type Task, type Wait } from './effects.ts';
import { allowForLateAnswer } from './late-answers.ts';
import { MAIN_THREAD } from './notices.ts';
import type { Machine, RunFacts, RunState, Thread } from './state.ts';
import { addThread, deadlineOf, isStopped, rootScope } from './threads.ts';
import { takeTurn } from './turn.ts';

/*
 * The interpreter, as its driver sees it. The driver calls `advance`, carries out the `tasks`, and hands back replies,
 * signals, answers and stops, until `isOver`. Given the same calls, the machine makes the same moves.
 */

/** The most operations of expressions in one `advance`, so that a loop without activities cannot stall the worker. */
const OPERATIONS_AN_ADVANCE = 300_000;
const OPERATIONS_A_TURN = 200;
const LONGEST_REST_MS = 500;

export function startMachine(plan: Plan, facts: RunFacts, config: ValueMap): Machine {
  const procedure = plan.procedures[plan.id];
  if (!procedure) throw new Error(`The plan has no procedure "${plan.id}".`);
  const { usd = null, ...otherBudgets } = facts.budget;
  const ownBudget = plan.budgetAsConfig !== undefined && usd !== null && { [plan.budgetAsConfig]: usd };
  const state: RunState = {
    version: 1,
    facts: ownBudget ? { ...facts, budget: otherBudgets } : facts,
    now: Date.parse(facts.startedAt),
    threads: {},
    runnable: [],
    restMs: 0,
    signals: [],
    spent: { steps: 0 },
    visitCount: 0,
    passed: [],
    troubles: [],
    troubleCount: 0,
    warnings: [],
    unsettled: [],
  };
  const machine = machineAt(plan, state);
  const scope = rootScope(procedure, mergeDeep(procedure.config, { ...config, ...ownBudget }), '');
  addThread(machine, { id: MAIN_THREAD, role: 'main', stack: [], scope }, { kind: 'run', block: procedure.body });
  return machine;
}

export const machineAt = (plan: Plan, state: RunState): Machine => ({
  plan,
  state,
  log: [],
  journal: [],
  itemNotes: [],
  work: [],
  scenes: {},
});

/** Runs threads until all wait, or it has done enough for now; then `nextWake` is soon. */
export function advance(machine: Machine, now: number): void {
  const { state } = machine;
  state.now = Math.max(state.now, now);
  for (const { thread, wait } of waits(machine)) {
    allowForLateAnswer(machine, wait);
    if (state.now >= (wait.until ?? Number.POSITIVE_INFINITY)) answerWith(machine, thread, { kind: 'time-up' });
    else if (state.now >= deadlineOf(machine, thread)) cutShort(machine, thread, 'overdue');
  }
  const enough = operationsSpent() + OPERATIONS_AN_ADVANCE;
  while (operationsSpent() < enough) {
    spend(OPERATIONS_A_TURN);
    const thread = state.threads[state.runnable.shift() ?? ''];
    if (!thread?.event) break;
    const { event } = thread;
    thread.event = undefined;
    takeTurn(machine, thread, event);
  }
  state.restMs = state.runnable.length > 0 ? Math.min(LONGEST_REST_MS, 2 * state.restMs + 1) : 0;
}

export const isOver = ({ state }: Machine) => state.ending !== undefined && Object.keys(state.threads).length === 0;

/** When to call `advance` again if nothing else happens; Infinity for never. */
export function nextWake(machine: Machine): number {
  if (machine.state.runnable.length > 0) return machine.state.now + machine.state.restMs;
  const times = waits(machine).map(({ thread, wait }) => Math.min(wait.until ?? Infinity, deadlineOf(machine, thread)));
  return Math.min(...times);
}

export interface PendingTask {
  id: string;
  thread: string;
  task: Task;
}

/** Every task that has no reply yet, whether or not the driver has begun it. */
export function tasks({ state }: Machine): PendingTask[] {
  return Object.values(state.threads).flatMap(({ id, waiting }) =>
    waiting && !isWait(waiting.effect) ? [{ id: waiting.id, thread: id, task: waiting.effect }] : [],
  );
}

export function waits({ state }: Machine): { thread: Thread; wait: Wait }[] {
  return Object.values(state.threads).flatMap((thread) =>
    thread.waiting && isWait(thread.waiting.effect) ? [{ thread, wait: thread.waiting.effect }] : [],
  );
}

export function replyTo(machine: Machine, { id, thread: threadId }: PendingTask, reply: Reply): void {
  const thread = machine.state.threads[threadId];
  if (thread?.waiting?.id === id) answerWith(machine, thread, reply);
}

/** Goes to the first step that waits for it, or is kept for the next that will. */
export function signal(machine: Machine, name: string, payload: Value): void {
  const waiter = waits(machine).find(({ wait }) => wait.kind === 'signal' && wait.name === name);
  if (waiter) answerWith(machine, waiter.thread, { kind: 'signal', payload });
  else machine.state.signals.push({ name, payload });
}

/** Why this answer would change nothing; undefined if the item waits for it. */
export function objectionTo(machine: Machine, itemId: string, { kind }: Answer): string | undefined {
  const wait = waits(machine).find(({ wait }) => wait.kind === 'person' && wait.item.id === itemId)?.wait;
  if (wait?.kind !== 'person') return `Item ${itemId} no longer waits: it was settled or timed out. Nothing changed.`;
  if (takesAnswer(wait.item, kind)) return undefined;
  return `Item ${itemId} cannot be settled that way. Use \`${wait.item.command}\`, or stop its run.`;
}

export function answer(machine: Machine, itemId: string, answer: Answer): void {
  for (const { thread, wait } of waits(machine)) {
    if (wait.kind !== 'person' || wait.item.id !== itemId) continue;
    answerWith(machine, thread, { kind: 'person', asked: wait.item.text, answer });
  }
}

/** Ends waits at once, and each thread at its next checkpoint. Cutting running steps short is the driver's part. */
export function stop(machine: Machine, now: boolean): void {
  const { state } = machine;
  if (state.ending && !now) return;
  state.stop = now ? 'now' : (state.stop ?? 'at-checkpoint');
  for (const { thread, wait } of waits(machine)) {
    if (wait.kind === 'person' || isStopped(machine, thread)) cutShort(machine, thread, 'stopped');
  }
}

/** Fails the run where it stands, with no task under way. What it holds in the ledger is given up when it closes. */
export function abandon({ state }: Machine, message: string): void {
  state.threads = {};
  state.runnable = [];
  state.ending = { exit: { kind: 'error', message } };
}

function answerWith(machine: Machine, thread: Thread, reply: Reply): void {
  wake(machine, thread, { kind: 'reply', reply });
}

function cutShort(machine: Machine, thread: Thread, kind: 'stopped' | 'overdue'): void {
  wake(machine, thread, { kind: 'block-ended', ending: { exit: { kind } } });
}
