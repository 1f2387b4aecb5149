import type { NodeId } from '../plan.ts';
import { loopOf } from '../walk.ts';
import { wake } from './children.ts';
import type { Machine, Thread } from './state.ts';
import { lineage, nodeOf } from './threads.ts';

/*
 * At `concurrency: 1` the next item starts while one waits for a person, and `vars` are shared. So that the result is
 * still that of one item after another, a step that uses a variable which the loop sets waits its turn: until every
 * earlier item has ended, or has passed its own last use. Drafts that need no such variable still wait side by side.
 */

export function mustWaitItsTurn(machine: Machine, thread: Thread, node: NodeId): boolean {
  return lineage(machine, thread).some(({ role, parent, stack: [frame] }) => {
    const shared = role === 'item' && frame && loopOf(nodeOf({ machine, frame }))?.sharedVars;
    if (!shared || !parent || !shared.users.includes(node)) return false;
    if (machine.state.threads[parent.id]?.stack.at(-1)?.join?.each?.concurrency !== 1) return false;
    const isClear = ({ stack: [, step] }: Thread) => step && shared.clearFrom !== null && step.node >= shared.clearFrom;
    return Object.values(machine.state.threads).some(
      (other) => other.parent?.id === parent.id && other.parent.index < parent.index && !isClear(other),
    );
  });
}

/** Wakes the threads whose turn has come. */
export function passTurnOn(machine: Machine): void {
  for (const thread of Object.values(machine.state.threads)) {
    const effect = thread.waiting?.effect;
    if (effect?.kind !== 'turn' || mustWaitItsTurn(machine, thread, effect.node)) continue;
    wake(machine, thread, { kind: 'run', block: effect.node });
  }
}
