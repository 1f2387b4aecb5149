import type { Block } from '../plan.ts';
import { liveChildren, newJoin, readmit, spawn } from './children.ts';
import { describeError } from './ending.ts';
import type { Event, Exit, Move } from './state.ts';
import { addTrouble, failureReason, keepItemOpen, refuseCrowd, type Visit, warn } from './threads.ts';

/** `retry` and `onError` can take the later ones, and must not thereby run past one of the earlier. */
const EXITS_BY_WEIGHT: Exit['kind'][] = [
  'return',
  'stopped',
  'budget',
  'unknown',
  'rejected',
  'reconsider',
  'overdue',
  'error',
  'deferred',
];

export function parallelStep(visit: Visit, branches: Record<string, Block>, event: Event): Move {
  const { frame, thread } = visit;
  if (event.kind === 'start' || !frame.join) {
    const refusal = refuseCrowd(visit.machine, Object.keys(branches).length);
    if (refusal) return refusal;
    const join = newJoin(visit);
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
  const [exit, ...others] = exits.sort((a, b) => EXITS_BY_WEIGHT.indexOf(a.kind) - EXITS_BY_WEIGHT.indexOf(b.kind));
  if (!exit) return { value: Object.fromEntries(values) };
  for (const other of others) reportOutweighed(visit, other, exit);
  return { exit };
}

/** The step can end in only one way, but what happened in its other branches must not be lost. */
function reportOutweighed(visit: Visit, other: Exit, chosen: Exit): void {
  if (other.kind === 'deferred') {
    keepItemOpen(visit, 'undone');
    warn(visit.machine, other.message);
  } else if (other.kind === 'error' && chosen.kind !== 'error' && chosen.kind !== 'overdue') {
    addTrouble(visit, { reason: failureReason(visit), message: describeError(other) });
  }
}
