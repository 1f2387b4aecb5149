import type { WorkflowExecutionDescription } from '@temporalio/client';
import { runLogFile } from '../../project/folder/run-files.ts';
import { awaitRecord, readRunMemo } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { type LogEntry, type RunProgress, type RunRecord, STATUS_QUERY } from '../../protocol/run.ts';
import type { Access, Session } from '../session.ts';
import type { LogOptions, RunWaitOptions } from '../types.ts';
import { isOpen, noSuchRun, requireRun } from './find-run.ts';
import { tailLog } from './tail-log.ts';
import { keptThroughDown } from './taken-down.ts';

/** A query needs a worker, and waits for ever without one. */
const QUERY_DEADLINE_MS = 2000;
/** Temporal's HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT. */
const CLOSE_EVENT_ONLY = 2;

export async function waitForRun(
  session: Session,
  runId: string,
  { signal, patient }: RunWaitOptions,
): Promise<RunRecord> {
  // This first look fails on a wrong id or an unreachable server. Only an outage that comes later is waited out.
  const mayBeOpen = patient || isOpen(await session.look((temporal) => requireRun(temporal, runId)));
  signal?.throwIfAborted();
  if (mayBeOpen) await untilClosed(session, 'act', runId, signal);
  return session.look(async (temporal) => awaitRecord(temporal ?? noSuchRun(runId), runId));
}

async function untilClosed(session: Session, purpose: Access, runId: string, signal?: AbortSignal): Promise<void> {
  if (await session.pollUntil(purpose, (temporal) => hasClosed(temporal, runId), signal)) return;
  throw keptThroughDown(runId);
}

/** A long poll. `awaitRecord` can wait too, but takes an abort for an outage and stays with a server that has moved. */
async function hasClosed({ client, namespace }: Temporal, runId: string): Promise<boolean> {
  const { history } = await client.workflowService.getWorkflowExecutionHistory({
    namespace,
    execution: { workflowId: runId },
    waitNewEvent: true,
    historyEventFilterType: CLOSE_EVENT_ONLY,
  });
  return history?.events?.some((event) => !event.workflowExecutionContinuedAsNewEventAttributes) ?? false;
}

export async function readProgress(session: Session, runId: string): Promise<RunProgress> {
  return session.look(async (temporal) => {
    if (!temporal) return noSuchRun(runId);
    const run = await requireRun(temporal, runId);
    if (isOpen(run)) return queryProgress(temporal, run);
    const { id, status, stepsCompleted, stepsTotal, stepsLeftOut } = await awaitRecord(temporal, runId);
    return {
      id,
      runId,
      status,
      stepsCompleted,
      stepsTotal,
      ...(stepsLeftOut && { stepsLeftOut }),
      active: [],
      inbox: [],
    };
  });
}

export async function queryProgress({ client }: Temporal, run: WorkflowExecutionDescription): Promise<RunProgress> {
  const { type: id, workflowId: runId } = run;
  const query = () => client.workflow.getHandle(runId).query<RunProgress>(STATUS_QUERY);
  return client.withDeadline(Date.now() + QUERY_DEADLINE_MS, query).catch(() => ({
    id,
    runId,
    status: 'waiting',
    stepsCompleted: 0,
    stepsTotal: 0,
    active: [{ step: '', doing: 'no answer from a worker' }],
    inbox: readRunMemo(run).inbox,
  }));
}

export async function* readLog(session: Session, runId: string, options: LogOptions): AsyncGenerator<LogEntry> {
  await session.look((temporal) => requireRun(temporal, runId));
  const file = runLogFile(session.project, runId);
  if (!options.follow) return yield* tailLog(file);

  const abandoned = new AbortController();
  const signal = AbortSignal.any(options.signal ? [options.signal, abandoned.signal] : [abandoned.signal]);
  const closed = untilClosed(session, 'look', runId, signal);
  try {
    yield* tailLog(file, closed);
    await closed;
  } finally {
    abandoned.abort();
  }
}
