import {
  ApplicationFailure,
  allHandlersFinished,
  CancellationScope,
  CancelledFailure,
  condition,
  defineQuery,
  defineUpdate,
  makeContinueAsNewFunc,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { startMachine } from '../../plan/machine/machine.ts';
import type { Findings } from '../../protocol/definition.ts';
import { LEFT_BEHIND_QUERY, type LeftBehind } from '../../protocol/ledger.ts';
import { MEMO_KEY, WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names.ts';
import { HANDOVER_QUERY, type Handover, INPUT_QUERY } from '../../protocol/retry.ts';
import {
  ADMISSION_UPDATE,
  type Admission,
  bareFailure,
  RUN_FAILED,
  RUN_REFUSED,
  type RunInput,
  type RunMemo,
  type RunProgress,
  type RunRecord,
  STATUS_QUERY,
} from '../../protocol/run.ts';
import { patientEngine } from '../activities.ts';
import { publish } from '../keeper.ts';
import { Driver, type RunSnapshot } from './driver.ts';
import { extraMsFor } from './large-values.ts';
import { beginInTurn } from './queued.ts';

const QUEUED = { step: 'on', doing: 'waiting in the queue of events' };

const CONTINUED = 'pawl:continued';
type Continued = { [CONTINUED]: RunSnapshot };

/** One run of the definition that its workflow type names. The argument is a `RunInput`, checked by `begin`. */
export function run(argument?: unknown): Promise<RunRecord> {
  // Temporal's cancel is a stop like any other: it must not tear a step down halfway.
  const { cancelRequested } = CancellationScope.current();
  const cancelled = cancelRequested.catch(() => {});
  return CancellationScope.nonCancellable(() => runToEnd(argument, cancelled));
}

async function runToEnd(argument: unknown, cancelled: Promise<void>): Promise<RunRecord> {
  const { workflowType: id, workflowId: runId, firstExecutionRunId: chain, startTime } = workflowInfo();
  let snapshot = (argument as Partial<Continued> | null | undefined)?.[CONTINUED];
  let admission: Admission | undefined = snapshot && { admitted: true };
  let driver: Driver | undefined;
  let isQueued = false;

  setHandler(defineUpdate<Admission>(ADMISSION_UPDATE), async () => {
    await condition(() => admission !== undefined);
    return admission as Admission;
  });
  setHandler(defineQuery<RunProgress>(STATUS_QUERY), () => {
    const starting = { stepsCompleted: 0, stepsTotal: 0, active: isQueued ? [QUEUED] : [], inbox: [] };
    return driver?.progress() ?? { id, runId, status: isQueued ? 'waiting' : 'running', ...starting };
  });
  setHandler(defineQuery<unknown>(INPUT_QUERY), () => argument ?? null);
  setHandler(
    defineQuery<Handover, [boolean]>(HANDOVER_QUERY),
    (isLast) => driver?.handover(isLast) ?? { work: [], cutOff: [], instead: (argument as RunInput | null)?.retry },
  );
  setHandler(defineQuery<LeftBehind>(LEFT_BEHIND_QUERY), () => driver?.leftBehind() ?? []);

  if (!snapshot) {
    const opened = { runId, chain, startedAt: startTime.toISOString() };
    const request = { id, run: opened, input: argument };
    let begun = await patientEngine(extraMsFor(argument ?? null)).begin(request);
    if ('queued' in begun) {
      isQueued = true;
      begun = await beginInTurn(request, cancelled);
      isQueued = false;
    }
    if ('refused' in begun) {
      admission = { admitted: false, ...begun.refused };
      await condition(allHandlersFinished);
      throw ApplicationFailure.nonRetryable(begun.refused.message, RUN_REFUSED, begun.refused);
    }
    admission = { admitted: true };
    if ('invalid' in begun) {
      const times = { startedAt: opened.startedAt, finishedAt: new Date().toISOString() };
      return conclude(bareFailure({ id, runId, error: begun.invalid, ...times }), { inbox: [], unsettled: [] });
    }
    const { plan, facts, config, setting, inheritance } = begun;
    const state = { ...startMachine(plan, facts, config).state, inheritance };
    snapshot = { plan, state, setting, browser: { turns: [], tickets: 0 }, cutOff: [] };
    if (facts.origin) publish({ inbox: [], unsettled: [], origin: facts.origin } satisfies RunMemo);
  }

  driver = new Driver(snapshot, cancelled);
  const record = await driver.drive();
  if (record) return conclude(record, driver.memo(), snapshot.cancelled, driver.findings(record));
  return makeContinueAsNewFunc<(argument: Continued) => Promise<RunRecord>>({
    memo: { [MEMO_KEY]: driver.memo() },
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS + extraMsFor(snapshot),
  })({ [CONTINUED]: snapshot });
}

/** Tells the definition, then closes the workflow so that Temporal's own tools show the same outcome. */
async function conclude(record: RunRecord, memo: RunMemo, cancelled = false, found?: Findings): Promise<RunRecord> {
  const { workflowId: runId, firstExecutionRunId: chain } = workflowInfo();
  const engine = patientEngine(extraMsFor(record));
  await engine.finish(record.id, { kind: 'finish', run: { runId, chain }, record, unsettled: memo.unsettled, found });
  await condition(allHandlersFinished);
  if (record.status === 'failed') throw ApplicationFailure.nonRetryable(record.error, RUN_FAILED, record);
  if (!cancelled || record.status === 'success') return record;
  publish({ ...memo, record } satisfies RunMemo);
  throw new CancelledFailure(record.error);
}
