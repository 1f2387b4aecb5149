import type { StepState, StepVisit } from '../../protocol/step-visit.ts';
import type { Value } from '../../protocol/value.ts';
import { abridge } from '../abridge.ts';
import { showEnvMarks } from '../env-refs.ts';
import { graphIdOf, kindOf } from '../graph.ts';
import type { Ending, Exit } from './state.ts';
import { lineage, type Visit } from './threads.ts';

/* Tells people what each visit to a step came to. Every entry is whole, and replaces the earlier ones of its index. */

const LONGEST_VALUE = 16_000;

const STATE_AFTER: Record<Exit['kind'], StepState> = {
  error: 'failed',
  overdue: 'failed',
  return: 'done',
  stopped: 'stopped',
  budget: 'stopped',
  unknown: 'unknown',
  duplicate: 'skipped',
  reconsider: 'skipped',
  rejected: 'skipped',
  deferred: 'skipped',
};

export function noteUnderWay(visit: Visit, state: 'running' | 'waiting'): void {
  if (visit.frame.noted?.state !== state) note(visit, state, {});
}

/** Call it while the frame is still on its stack. */
export function noteEnd(visit: Visit, ending: Ending | 'skipped'): void {
  const { machine, frame } = visit;
  const finishedAt = new Date(machine.state.now).toISOString();
  if (ending === 'skipped') note(visit, 'skipped', { finishedAt });
  else if ('exit' in ending) {
    const { exit } = ending;
    const value = exit.kind === 'return' ? exit.value : undefined;
    note(visit, STATE_AFTER[exit.kind], { finishedAt, value, error: 'message' in exit ? exit.message : undefined });
  } else if (frame.handling) note(visit, 'failed', { finishedAt, error: frame.handling.message });
  else note(visit, frame.reused ? 'reused' : 'done', { finishedAt, value: ending.value });
}

function note(visit: Visit, state: StepState, end: Pick<StepVisit, 'finishedAt' | 'value' | 'error'>): void {
  const { machine, thread, frame } = visit;
  const node = machine.plan.nodes[frame.node];
  if (!node || node.plumbing) return;
  const enclosing = () => lineage(machine, thread).flatMap(({ stack }) => stack.toReversed());
  frame.noted ??= {
    index: machine.state.visitCount++,
    parent: enclosing().find(({ noted }) => noted)?.noted?.index,
    startedAt: new Date(machine.state.now).toISOString(),
    state,
  };
  frame.noted.state = state;

  let abridged = false;
  const shown = (whole: Value | undefined) => {
    if (whole === undefined) return undefined;
    const part = abridge(whole, LONGEST_VALUE);
    abridged ||= part.abridged;
    return showEnvMarks(part.value, machine.plan.env);
  };
  const [input, value] = [shown(frame.input), shown(end.value)];
  machine.journal.push({
    ...frame.noted,
    step: frame.path,
    node: graphIdOf(frame.node),
    kind: frame.part ?? (frame.item ? 'item' : kindOf(node)),
    attempt: frame.attempt,
    finishedAt: end.finishedAt,
    input,
    value,
    abridged: abridged || undefined,
    error: end.error && String(showEnvMarks(end.error, machine.plan.env)),
    screenshot: frame.screenshot,
    usage: frame.usage,
  });
}
