import type { StepState, StepVisit } from '../../protocol/step-visit.ts';
import type { Value } from '../../protocol/value.ts';
import { abridge } from '../abridge.ts';
import { showEnvMarks } from '../env-refs.ts';
import { graphIdOf, kindOf } from '../graph.ts';
import { hasEffect } from '../walk.ts';
import { noteForItem } from './item-notes.ts';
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
  if (visit.frame.noted?.state === state) return;
  const entry = note(visit, state, {});
  if (entry) noteForItem(visit, entry);
}

/** Call it while the frame is still on its stack. */
export function noteEnd(visit: Visit, ending: Ending | 'skipped'): void {
  const entry = noteHowEnded(visit, ending);
  if (entry) noteForItem(visit, entry, ending);
}

function noteHowEnded(visit: Visit, ending: Ending | 'skipped'): StepVisit | undefined {
  const { machine, frame } = visit;
  const finishedAt = new Date(machine.state.now).toISOString();
  if (ending === 'skipped') return note(visit, 'skipped', { finishedAt });
  if ('exit' in ending) {
    const { exit } = ending;
    const value = exit.kind === 'return' ? exit.value : undefined;
    const state = exit.kind === 'return' && frame.leftOut ? 'left out' : STATE_AFTER[exit.kind];
    return note(visit, state, { finishedAt, value, error: 'message' in exit ? exit.message : undefined });
  }
  if (frame.handling) return note(visit, 'failed', { finishedAt, error: frame.handling.message });
  return note(visit, frame.reused ? 'reused' : frame.leftOut ? 'left out' : 'done', {
    finishedAt,
    value: ending.value,
  });
}

function note(
  visit: Visit,
  state: StepState,
  end: Pick<StepVisit, 'finishedAt' | 'value' | 'error'>,
): StepVisit | undefined {
  const { machine, thread, frame } = visit;
  const node = machine.plan.nodes[frame.node];
  if (!node || node.plumbing) return undefined;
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
  const hasNoOnce = node.kind === 'agent' || (node.kind === 'do' && !node.once && hasEffect(node));
  const entry = {
    ...frame.noted,
    step: frame.path,
    node: graphIdOf(frame.node),
    kind: frame.part ?? (frame.item ? 'item' : kindOf(node)),
    attempt: frame.attempt,
    finishedAt: end.finishedAt,
    input,
    value,
    abridged: abridged || undefined,
    mayRepeat: (hasNoOnce && ['done', 'reused', 'unknown'].includes(state)) || undefined,
    error: end.error && String(showEnvMarks(end.error, machine.plan.env)),
    screenshot: frame.screenshot,
    usage: frame.usage,
  };
  machine.journal.push(entry);
  return entry;
}
