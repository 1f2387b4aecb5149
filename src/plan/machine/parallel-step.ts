import type { Block } from '../plan.ts';
import { liveChildren, newJoin, readmit, spawn } from './children.ts';
import type { Event, Exit, Move } from './state.ts';
import type { Visit } from './threads.ts';

export function parallelStep(visit: Visit, branches: Record<string, Block>, event: Event): Move {
  const { frame, thread } = visit;
  if (event.kind === 'start' || !frame.join) {
    const join = newJoin();
    frame.join = join;
    Object.entries(branches).forEach(([name, block], index) => {
      const branch = { role: 'branch' as const, index, path: `${frame.path}.${name}.`, names: {}, stack: [] };
      spawn(visit, join, branch, { kind: 'run', block });
    });
  }
  readmit(visit, frame.join, Number.POSITIVE_INFINITY);
  if (liveChildren(frame.join) > 0) return { join: true };

  const ended = frame.join.ended.toSorted((a, b) => a.index - b.index);
  const exits: Exit[] = [];
  const names = Object.keys(branches);
  const values = ended.map(({ index, ending, scope }) => {
    Object.assign(thread.scope.steps, scope?.steps);
    Object.assign(thread.scope.errors, scope?.errors);
    Object.assign(thread.scope.items, scope?.items);
    if ('exit' in ending) exits.push(ending.exit);
    return [names[index], 'value' in ending ? ending.value : null];
  });
  // An error comes last: `retry` or `onError` would take it, and run past a stop, a rejection or an unknown effect.
  const exit =
    exits.find(({ kind }) => kind !== 'error' && kind !== 'deferred') ??
    exits.find(({ kind }) => kind === 'error') ??
    exits[0];
  return exit ? { exit } : { value: Object.fromEntries(values) };
}
