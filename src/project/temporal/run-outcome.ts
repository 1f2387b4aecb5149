import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApplicationFailure,
  TerminatedFailure,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
} from '@temporalio/client';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import { INTERNAL_PREFIX } from '../../protocol/names.ts';
import {
  bareFailure,
  type Refusal,
  RUN_FAILED,
  RUN_REFUSED,
  type RunMemo,
  type RunRecord,
} from '../../protocol/run.ts';
import type { RunRef } from '../../protocol/run-ref.ts';
import { describeIfExists, memoOf } from './keepers.ts';
import { isOutage } from './outage.ts';
import type { Temporal } from './temporal.ts';

const OUTAGE_PATIENCE_MS = 120_000;

export function readRunMemo(description: Pick<WorkflowExecutionDescription, 'memo'> | undefined): RunMemo {
  return memoOf<RunMemo>(description) ?? { inbox: [], unsettled: [] };
}

/** The run's latest execution; undefined if Temporal has forgotten the run or given its ID to another. */
export async function describeRun(temporal: Temporal, run: RunRef) {
  const description = await describeIfExists(temporal.client, run.runId);
  return description?.raw.workflowExecutionInfo?.firstRunId === run.chain ? description : undefined;
}

export async function isRunOpen(temporal: Temporal, run: RunRef): Promise<boolean> {
  return (await describeRun(temporal, run))?.status.name === 'RUNNING';
}

/**
 * Waits for a run to close, through restarts of the server, and tells how it went, however it closed.
 * @throws PawlError if there is no such run, or its definition refused it.
 */
export async function awaitRecord(temporal: Temporal, runId: string): Promise<RunRecord> {
  let giveUpAt = Date.now() + OUTAGE_PATIENCE_MS;
  for (;;) {
    try {
      const description = await describeIfExists(temporal.client, runId);
      if (!description || description.type.startsWith(INTERNAL_PREFIX)) {
        throw new PawlError('not-found', `There is no run "${runId}". \`pawl history ID\` lists a workflow's runs.`);
      }
      giveUpAt = Number.POSITIVE_INFINITY;
      return await resultOf(temporal, description);
    } catch (error) {
      if (!isOutage(error)) throw error;
      giveUpAt = Math.min(giveUpAt, Date.now() + OUTAGE_PATIENCE_MS);
      if (Date.now() > giveUpAt) {
        const advice = `The run is not lost: try \`pawl up\`, then \`pawl wait ${runId}\`.`;
        throw new PawlError('environment', `Temporal at ${temporal.address} stopped answering. ${advice}`);
      }
      await sleep(250);
    }
  }
}

async function resultOf(temporal: Temporal, { workflowId, runId }: WorkflowExecutionDescription): Promise<RunRecord> {
  const handle = temporal.client.workflow.getHandle<() => Promise<RunRecord>>(workflowId, runId);
  try {
    return await handle.result();
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    const { cause } = error;
    if (cause instanceof ApplicationFailure && cause.type === RUN_FAILED) return cause.details?.[0] as RunRecord;
    const refusal = refusalIn(error);
    if (refusal) throw new PawlError(refusal.code, refusal.message);
    const closed = await temporal.client.workflow.getHandle(workflowId).describe();
    return readRunMemo(closed).record ?? unrecorded(closed, cause);
  }
}

export function refusalIn({ cause }: WorkflowFailedError): Refusal | undefined {
  return cause instanceof ApplicationFailure && cause.type === RUN_REFUSED
    ? (cause.details?.[0] as Refusal)
    : undefined;
}

/** The record of a run that was given no chance to write its own. */
function unrecorded(closed: WorkflowExecutionDescription, cause: unknown): RunRecord {
  const terminated = cause instanceof TerminatedFailure;
  return bareFailure({
    id: closed.type,
    runId: closed.workflowId,
    reason: terminated ? 'stopped' : 'error',
    error: `The run was ${terminated ? 'terminated' : 'ended'} through Temporal: ${messageOf(cause)}`,
    startedAt: closed.startTime.toISOString(),
    finishedAt: (closed.closeTime ?? closed.startTime).toISOString(),
  });
}

/** The ids of the executions that continue-as-new has cut a run into, oldest first. */
export async function executionsOf({ client, namespace }: Temporal, runId: string) {
  const latest = await describeIfExists(client, runId);
  if (!latest) throw new PawlError('not-found', `There is no run "${runId}".`);
  const executions: string[] = [];
  for (let id: string | null | undefined = latest.runId; id; ) {
    if (id !== latest.runId && !(await describeIfExists(client, runId, id))) {
      throw new PawlError('refused', `Temporal no longer has the beginning of run ${runId}. Start a new run instead.`);
    }
    const execution: { workflowId: string; runId: string } = { workflowId: runId, runId: id };
    const { history } = await client.workflowService.getWorkflowExecutionHistory({
      namespace,
      execution,
      maximumPageSize: 1,
    });
    executions.unshift(id);
    id = history?.events?.[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId;
  }
  return { latest, executions };
}

/** The executions that can answer a query. One that was terminated before any worker saw it cannot. */
export function answeringExecutions({ latest, executions }: Awaited<ReturnType<typeof executionsOf>>): string[] {
  return executions.length > 1 && latest.historyLength <= 3 ? executions.slice(0, -1) : executions;
}
