import type { ValueMap } from '../../protocol/value.ts';
import type { Ending, Event, Frame, Join, Machine, Thread } from './state.ts';
import { addThread, nextId, tell, type Visit } from './threads.ts';

/*
 * The book-keeping between a thread and the items or branches it waits for. A child is active, parked (waiting for a
 * person, without a slot) or returning (answered, and waiting for a slot again).
 */

export const newJoin = ({ thread }: Visit): Join => ({
  id: nextId(thread),
  active: [],
  returning: [],
  parked: 0,
  ended: [],
});

export const liveChildren = ({ active, returning, parked }: Join) => active.length + returning.length + parked;

interface Child {
  role: 'item' | 'branch';
  index: number;
  path: string;
  names: ValueMap;
  stack: Frame[];
}

export function spawn({ machine, thread }: Visit, join: Join, child: Child, event: Event): void {
  const { role, index, path, names, stack } = child;
  const id = `${join.id}.${index}`;
  const scope = { path, names, visits: {}, steps: {}, errors: {}, items: {} };
  join.active.push(id);
  addThread(machine, { id, role, parent: { id: thread.id, index }, stack, scope }, event);
}

/** Gives free slots to returning children, ahead of any that has yet to start. */
export function readmit({ machine }: Visit, join: Join, slots: number): void {
  for (const id of join.returning.splice(0, Math.max(0, slots - join.active.length))) {
    const child = machine.state.threads[id];
    if (!child) continue;
    join.active.push(id);
    child.parked = undefined;
    machine.state.runnable.push(id);
  }
}

export function park(machine: Machine, thread: Thread): void {
  const parent = parentOf(machine, thread);
  if (!parent || thread.parked) return;
  thread.parked = true;
  parent.join.active = parent.join.active.filter((id) => id !== thread.id);
  parent.join.parked++;
  wake(machine, parent.thread, { kind: 'children-changed' });
}

/** Like `tell`, but a parked thread must first get a slot back. */
export function wake(machine: Machine, thread: Thread, event: Event): void {
  const parent = thread.parked && parentOf(machine, thread);
  if (!parent) {
    tell(machine, thread, event);
    return;
  }
  if (thread.event) return;
  thread.waiting = undefined;
  thread.event = event;
  parent.join.parked--;
  parent.join.returning.push(thread.id);
  wake(machine, parent.thread, { kind: 'children-changed' });
}

export function reportEnd(machine: Machine, thread: Thread, ending: Ending): void {
  const parent = parentOf(machine, thread);
  if (!parent) return;
  const { steps, errors, items } = thread.scope;
  const scope = thread.role === 'branch' ? { steps, errors, items } : undefined;
  parent.join.active = parent.join.active.filter((id) => id !== thread.id);
  parent.join.ended.push({ index: parent.index, ending, scope, leftOut: thread.leftOut });
  wake(machine, parent.thread, { kind: 'children-changed' });
}

function parentOf(machine: Machine, { parent }: Thread) {
  const thread = parent && machine.state.threads[parent.id];
  const join = thread?.stack.at(-1)?.join;
  return parent && thread && join && { thread, join, index: parent.index };
}
