import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  scheduleActivity,
  scheduleLocalActivity,
} from '@temporalio/workflow';
import type { Reply, StepCall, Task } from '../../plan/machine/effects.ts';
import type { PendingTask } from '../../plan/machine/machine.ts';
import type { RunState } from '../../plan/machine/state.ts';
import type { Plan } from '../../plan/plan.ts';
import type { StepFailure, StepOutcome, StepResult } from '../../plan/step-outcome.ts';
import type { RunSetting, StepRequest, StepRun } from '../../protocol/activity-types.ts';
import { messageOf } from '../../protocol/errors.ts';
import { platformQueue, STEP_FAILED } from '../../protocol/names.ts';
import { ledger } from '../activities.ts';
import { extraMsFor } from './large-values.ts';

/** What a task needs of its run. */
interface RunSoFar {
  plan: Plan;
  state: RunState;
  setting: RunSetting;
}

/** A harmless step whose timeout is at most this runs as a local activity. */
const LONGEST_LOCAL_MS = 60_000;
/** The activity keeps the step's own timeout, so that it can clean up and say why. Temporal's is only a backstop. */
const BACKSTOP_MS = 60_000;
const MOST_WORKER_LOSSES = 10;

const CANCELLED: StepFailure = { code: 'cancelled', message: 'The run was stopped.' };

/** @param onLocalEnd Is called the moment that a local activity ends, and so in the order of their ends. */
export async function performTask({ id, task }: PendingTask, run: RunSoFar, onLocalEnd: () => void): Promise<Reply> {
  switch (task.kind) {
    case 'step':
      return { kind: 'step', outcome: await runStep(id, task.call, run, onLocalEnd) };
    case 'key':
    case 'peek':
    case 'sift':
    case 'rate':
      return askLedger(task, onLocalEnd);
    case 'close-tab':
      return { kind: 'close-tab', closed: await closeTab(task.platform, run) };
  }
}

/** Calls `onEnd` as the activity ends. `finally` would add a tick, and so reorder the replies in a run of version 1. */
function watched<T>(activity: Promise<T>, onEnd: () => void): Promise<T> {
  activity.then(onEnd, onEnd);
  return activity;
}

type LedgerTask = Extract<Task, { kind: 'key' | 'peek' | 'sift' | 'rate' }>;

export const isForLedger = ({ kind }: Task) => ['key', 'peek', 'sift', 'rate'].includes(kind);

async function askLedger(task: LedgerTask, onEnd: () => void): Promise<Reply> {
  try {
    if (task.kind === 'key')
      return { kind: 'key', entry: await watched(ledger.changeKey(task.ref, task.change), onEnd) };
    if (task.kind === 'peek') return { kind: 'peek', entries: await watched(ledger.peekKeys(task.refs), onEnd) };
    if (task.kind === 'sift') return { kind: 'sift', sifted: await watched(ledger.siftItems(task.request), onEnd) };
    return { kind: 'rate', slot: await watched(ledger.reserveSlot(task.request), onEnd) };
  } catch (error) {
    const cause = error instanceof ActivityFailure ? error.cause : error;
    const message = CancellationScope.current().consideredCancelled ? CANCELLED.message : messageOf(cause);
    const hasBegun = task.kind === 'key' && task.ref.kind === 'once' && task.change.kind !== 'claim';
    return { kind: 'ledger-failed', message, inDoubt: hasBegun ? task.ref : undefined };
  }
}

/** The reply to a task that a stop keeps from starting at all. */
export function stoppedReply(task: Task, stop: RunState['stop']): Reply | undefined {
  if (task.kind !== 'step' || stop === undefined) return undefined;
  return stop !== 'now' && task.call.shielded ? undefined : { kind: 'step', outcome: { failure: CANCELLED } };
}

/** The label of a step that must not be repeated, and has no key to see to that. */
export function unguardedStep(task: Task, { version }: Plan): string | undefined {
  if (task.kind !== 'step' || task.call.repeat !== 'never' || task.call.once) return undefined;
  return version === 1 || task.call.activity === 'tool' ? task.call.label : undefined;
}

export function wasCutOff(reply: Reply): boolean {
  const code = reply.kind === 'step' && 'failure' in reply.outcome && reply.outcome.failure.code;
  return code === 'interrupted' || code === 'cancelled';
}

const stepRun = ({ facts: { runId, chain, realm } }: RunState): StepRun => ({ runId, chain, realm });

function closeTab(platform: string, { state, setting }: RunSoFar): Promise<boolean> {
  return scheduleActivity<boolean>('closeTab', [stepRun(state), platform], {
    taskQueue: platformQueue(platform),
    // This bounds the wait for a worker too, so that a platform whose worker is gone cannot hold the run up.
    scheduleToCloseTimeout: state.stop === 'now' ? '20s' : '2m',
    heartbeatTimeout: setting.heartbeatMs,
    retry: { initialInterval: 100, maximumAttempts: MOST_WORKER_LOSSES },
  }).catch(() => false);
}

async function runStep(
  id: string,
  call: StepCall,
  { plan, state, setting }: RunSoFar,
  onLocalEnd: () => void,
): Promise<StepOutcome> {
  const request: StepRequest = { ...call, run: stepRun(state), env: plan.env, secrets: plan.secrets };
  const options = {
    summary: call.label.slice(-200),
    startToCloseTimeout: call.timeoutMs + BACKSTOP_MS,
    // The machine follows the step's own `retry`. These attempts are only for a worker that was lost.
    retry: { initialInterval: 100, maximumInterval: 1000, maximumAttempts: MOST_WORKER_LOSSES },
  };
  const local = call.repeat === 'harmless' && call.platform === undefined && call.timeoutMs <= LONGEST_LOCAL_MS;
  try {
    const result = local
      ? await watched(scheduleLocalActivity<StepResult>(call.activity, [request], options), onLocalEnd)
      : await scheduleActivity<StepResult>(call.activity, [request], {
          ...options,
          activityId: `${call.label.slice(-100)} ${id.slice(-100)}`,
          taskQueue: call.platform && platformQueue(call.platform),
          heartbeatTimeout: setting.heartbeatMs + extraMsFor(call.input),
          cancellationType: 'WAIT_CANCELLATION_COMPLETED',
        });
    return { result };
  } catch (error) {
    return { failure: failureInHistory(error, call) };
  }
}

function failureInHistory(error: unknown, call: StepCall): StepFailure {
  const cause = error instanceof ActivityFailure ? error.cause : error;
  if (cause instanceof ApplicationFailure && cause.type === STEP_FAILED) return cause.details?.[0] as StepFailure;
  // With no word from a worker, nothing tells that the step did not act, or that it has ended.
  const unheardOf = call.repeat === 'never' && ({ doubt: 'lost', mayGoOn: true } as const);
  if (CancellationScope.current().consideredCancelled) return { ...CANCELLED, ...unheardOf };
  const message = `The worker could not see the step through (${messageOf(cause)}). Run \`pawl doctor\`.`;
  return { code: unheardOf ? 'interrupted' : 'error', message, ...unheardOf };
}
