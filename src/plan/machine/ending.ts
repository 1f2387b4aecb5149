import type { RunRecord, StepCounts } from '../../protocol/run.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { showEnvMarks } from '../env-refs.ts';
import { stepsOf } from '../walk.ts';
import type { Machine, StepErrorExit, Trouble } from './state.ts';

/** When several hold, the one that most needs a person is the run's reason. */
const REASONS_BY_URGENCY = ['unknown-effect', 'stopped', 'budget', 'rejected', 'items', 'error'];

export function describeError({ origin, message }: StepErrorExit): string {
  return origin === undefined ? message : `${origin} failed: ${message}`;
}

export function stepCounts({ plan, state }: Machine): StepCounts {
  if (state.counts) return { stepsCompleted: state.counts.completed, stepsTotal: state.counts.total };
  const topLevel = stepsOf(plan, plan.procedures[plan.id]?.body ?? null);
  const written = (nodes: number[]) => nodes.filter((node) => !plan.nodes[node]?.plumbing).length;
  const leftOut = written(state.passedLeftOut ?? []);
  return {
    stepsCompleted: written(state.passed) - leftOut,
    stepsTotal: topLevel.filter(({ plumbing }) => !plumbing).length,
    ...(leftOut > 0 && { stepsLeftOut: leftOut }),
  };
}

/** The truth about a run whose main thread has ended. */
export function recordOf(machine: Machine): RunRecord {
  const { plan, state } = machine;
  const { facts, ending = { value: null } } = state;
  const failure = 'exit' in ending && ending.exit.kind === 'error' ? ending.exit : undefined;
  const troubles = [...endingTroubles(machine), ...state.troubles];
  const untold = state.troubleCount - state.troubles.length;
  const lines = [...troubles.map(({ message }) => message), ...(untold > 0 ? [`${untold} more are in the log.`] : [])];
  const reason = troubles
    .map((trouble) => trouble.reason)
    .sort((a, b) => REASONS_BY_URGENCY.indexOf(a) - REASONS_BY_URGENCY.indexOf(b))[0];
  return {
    id: plan.id,
    runId: facts.runId,
    status: failure ? 'failed' : reason ? 'partial' : 'success',
    reason: failure ? 'error' : reason,
    error: reason && String(showEnvMarks(lines.join('\n'), plan.env)),
    startedAt: facts.startedAt,
    finishedAt: new Date(state.now).toISOString(),
    ...stepCounts(machine),
    output: showEnvMarks('value' in ending ? ending.value : (failure?.output ?? state.interim ?? null), plan.env),
    warnings: state.warnings.length > 0 ? state.warnings : undefined,
    usage: state.spent.usage,
    deferred: ('exit' in ending && ending.exit.kind === 'deferred') || undefined,
    retryOf: facts.retryOf,
    dryRun: facts.dryRun || undefined,
    practice: facts.realm !== undefined || undefined,
  };
}

/** What to type after a run that was no success. */
export function nextCommand({ plan, state }: Machine, reason: string): string {
  const hasKeys = reason === 'unknown-effect' && state.unsettled.length > 0;
  return hasKeys ? shellCommand('pawl', 'status', plan.id) : shellCommand('pawl', 'logs', state.facts.runId);
}

function endingTroubles({ state }: Machine): Trouble[] {
  const { ending, counts, stop } = state;
  const stopped: Trouble = { reason: 'stopped', message: 'The run was stopped.' };
  // A script that counts its own steps leaves by its own checkpoint, which looks like any other end.
  if (!ending || 'value' in ending) return counts && stop ? [stopped] : [];
  const { exit } = ending;
  if (exit.kind === 'error') return [{ reason: 'error', message: describeError(exit) }];
  if (exit.kind === 'rejected') return [{ reason: 'rejected', message: exit.message }];
  if (exit.kind === 'budget') return [{ reason: 'budget', message: state.overBudget ?? 'The budget is used up.' }];
  return stop && exit.kind !== 'deferred' ? [stopped] : [];
}
