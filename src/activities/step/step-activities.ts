import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import type { StepFailure, StepOutcome, StepResult } from '../../plan/step-outcome.ts';
import { isRunOpen } from '../../project/temporal/run-outcome.ts';
import type { StepRequest, StepRun } from '../../protocol/activity-types.ts';
import { messageOf } from '../../protocol/errors.ts';
import { STEP_FAILED } from '../../protocol/names.ts';
import { withHeartbeat } from '../heartbeat.ts';
import type { Host } from '../host.ts';
import { withoutStack } from '../without-stack.ts';
import { type Attempt, Attempts } from './attempts.ts';
import { hasActorDied } from './intent.ts';
import { closeStepTab, performStep } from './perform-step.ts';
import { Permit, stillWanted } from './permit.ts';
import { STEP_KINDS } from './step-kinds.ts';

const attempts = new Attempts();

/** An activity for each kind of step, so that Temporal's tools show the kind as the activity's type. */
export function stepActivities(host: Host) {
  const step = (request: StepRequest) => withHeartbeat(() => runStep(host, request));
  return {
    ...Object.fromEntries(Object.keys(STEP_KINDS).map((kind) => [kind, step])),
    closeTab: (run: StepRun, platform: string) => withHeartbeat(() => closeStepTab(host, run, platform)),
  };
}

async function runStep(host: Host, request: StepRequest): Promise<StepResult> {
  const { info, cancellationSignal } = Context.current();
  if (info.isLocal) return report(await performStep(host, request, cancellationSignal));

  const id = `${info.workflowExecution?.runId}/${info.activityId}`;
  const attempt =
    attempts.find(id) ?? attempts.start(id, request.once !== undefined, (signal) => begin(host, request, id, signal));
  attempt.followers++;
  try {
    const cancelled = Context.current().cancelled.catch(() => undefined);
    const outcome = (await Promise.race([attempt.outcome, cancelled])) ?? (await onCancel(host, request, attempt));
    return report(outcome);
  } finally {
    attempt.followers--;
  }
}

/** Temporal sends an attempt past the first only if the worker of the one before was lost. */
async function begin(host: Host, request: StepRequest, id: string, stop: AbortSignal): Promise<StepOutcome> {
  const { attempt } = Context.current().info;
  const { activity, repeat, once, run } = request;
  if (repeat !== 'never') return performStep(host, request, stop);
  if (activity !== 'browser' || once) {
    if (attempt > 1) return lost(host, request);
    // A `once` step needs no such check, since a late attempt cannot record its intent.
    return performStep(host, request, stop, !once && STEP_KINDS[activity].announces ? stillWanted(host) : undefined);
  }

  const permit = new Permit(host.project, run.runId, id, attempt);
  try {
    if (!(await permit.take())) return await lost(host, request);
  } catch (error) {
    return { failure: { code: 'unsent', message: `Cannot write to the run's folder: ${messageOf(error)}` } };
  }
  return performStep(host, request, stop, () => permit.spend()).finally(() => permit.discardSoon());
}

async function lost(host: Host, { activity, once, run, platform }: StepRequest): Promise<StepOutcome> {
  // Or the step might click after a person has looked. A `once` step's run sees to this itself.
  if (activity === 'browser' && !once && platform) await closeStepTab(host, run, platform).catch(() => false);
  const isOver = once && (await hasActorDied(host, once.ref).catch(() => false));
  return {
    failure: {
      code: 'interrupted',
      message: 'Its worker was lost.',
      doubt: 'lost',
      mayGoOn: isOver ? undefined : true,
    },
  };
}

async function onCancel({ temporal }: Host, request: StepRequest, attempt: Attempt): Promise<StepOutcome> {
  const { cancelRequested } = Context.current().cancellationDetails ?? {};
  // If nobody asked, Temporal has dropped this attempt: the run was terminated, or a retry is coming to join the work.
  // A worker that shuts down cancels nothing, as it waits for its steps.
  if (!cancelRequested && (await isRunOpen(temporal, request.run).catch(() => true))) {
    throw new CancelledFailure('Left for the next attempt.');
  }
  attempt.controller.abort(new Error('The run was stopped.'));
  return attempt.outcome;
}

function report(outcome: StepOutcome): StepResult {
  if ('result' in outcome) return outcome.result;
  const { aborted } = Context.current().cancellationSignal;
  const failure: StepFailure = aborted ? { ...outcome.failure, code: 'cancelled' } : outcome.failure;
  throw withoutStack(ApplicationFailure.nonRetryable(failure.message.slice(0, 1000), STEP_FAILED, failure));
}
