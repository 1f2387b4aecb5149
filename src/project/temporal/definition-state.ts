import { applyDefinitionChange, recordsOf, setsPrevious } from '../../plan/keepers/definition-transitions.ts';
import {
  type DefinitionChange,
  type DefinitionMemo,
  type DefinitionReply,
  NEVER_RUN,
  type OpenRun,
} from '../../protocol/definition.ts';
import { PawlError } from '../../protocol/errors.ts';
import {
  CHANGE_UPDATE,
  CHANGES_UPDATE,
  DEFINITION_TYPE,
  definitionWorkflowId,
  RUN_QUEUE,
} from '../../protocol/names.ts';
import { bareFailure, type RunRecord } from '../../protocol/run.ts';
import { Batches } from '../system/batches.ts';
import { changeKeeper, describeIfExists, type Keeper, memoOf } from './keepers.ts';
import { awaitRecord, describeRun, readRunMemo } from './run-outcome.ts';
import type { Temporal } from './temporal.ts';

/**
 * A clause that is always true. Temporal adds "the division is null" to a query that does not name it, and SQLite then
 * prefers that index to the type's, and reads a row for every run.
 */
const ANY_DIVISION = '(TemporalNamespaceDivision IS NULL OR TemporalNamespaceDivision IS NOT NULL)';

const keeperOf = ({ client }: Temporal, id: string): Keeper<DefinitionMemo> => ({
  client,
  type: DEFINITION_TYPE,
  workflowId: definitionWorkflowId(id),
  taskQueue: RUN_QUEUE,
  seed: (memo = NEVER_RUN) => ({
    id,
    memo,
    previous: { value: recordsOf(memo).findLast(setsPrevious)?.output ?? null },
  }),
});

export function changeDefinition(temporal: Temporal, id: string, change: DefinitionChange): Promise<DefinitionReply> {
  return changeKeeper(keeperOf(temporal, id), change);
}

const sharedUpdates = new Batches<DefinitionChange, DefinitionReply>();

/**
 * Like `changeDefinition`, but runs that begin together, or end together, share an update. The reply then shows the
 * changes of them all.
 */
export function changeDefinitionTogether(temporal: Temporal, id: string, change: DefinitionChange) {
  return sharedUpdates.add(
    JSON.stringify([temporal.address, temporal.namespace, id, change.kind]),
    change,
    (changes) =>
      changes.length > 1
        ? changeKeeper(keeperOf(temporal, id), changes, CHANGES_UPDATE)
        : changeDefinition(temporal, id, change),
  );
}

/**
 * Reads a definition's state without a worker. A run that closed without reporting, such as a terminated one, reads as
 * finished, and the definition's workflow is told so.
 */
export async function readDefinitionState(temporal: Temporal, id: string): Promise<DefinitionMemo> {
  const memo = await readDefinitionMemo(temporal, id);
  return (await recordMissedFinishes(temporal, id, memo.running)).reduce(applyDefinitionChange, memo);
}

/** Like `readDefinitionState` in one call, but a run that closed without reporting still reads as open. */
export async function readDefinitionMemo({ client }: Temporal, id: string): Promise<DefinitionMemo> {
  return memoOf<DefinitionMemo>(await describeIfExists(client, definitionWorkflowId(id))) ?? NEVER_RUN;
}

/** Every definition that has run or been stopped, whether or not its file still exists. */
export async function listDefinitionIds(temporal: Temporal): Promise<string[]> {
  return [...(await listDefinitionMemos(temporal)).keys()];
}

/** The memo of each of `listDefinitionIds`, in one call. A change of the last moment may be missing. */
export async function listDefinitionMemos(temporal: Temporal): Promise<Map<string, DefinitionMemo>> {
  const memos = new Map<string, DefinitionMemo>();
  const query = `WorkflowType = '${DEFINITION_TYPE}' AND ExecutionStatus != 'ContinuedAsNew' AND ${ANY_DIVISION}`;
  for await (const keeper of temporal.client.workflow.list({ query })) {
    const id = keeper.workflowId.slice(definitionWorkflowId('').length);
    // One that was terminated and revived is listed twice. Temporal lists open ones first, then the last to close.
    if (!memos.has(id)) memos.set(id, memoOf<DefinitionMemo>(keeper) ?? NEVER_RUN);
  }
  return memos;
}

/** Sends, and yields, the `finish` that each of these runs would have sent, for those that have closed. */
export async function recordMissedFinishes(
  temporal: Temporal,
  id: string,
  runs: OpenRun[],
): Promise<DefinitionChange[]> {
  const finishes = await Promise.all(
    runs.map(async (run): Promise<DefinitionChange[]> => {
      const description = await describeRun(temporal, run);
      if (description?.status.name === 'RUNNING') return [];
      const record = await closedRecord(temporal, id, run, description !== undefined);
      const { unsettled } = readRunMemo(description);
      return [{ kind: 'finish', run, record: { ...record, startedAt: run.startedAt }, unsettled, missed: true }];
    }),
  );
  const definition = temporal.client.workflow.getHandle(definitionWorkflowId(id));
  // If the signal is lost, the next reader finds the same runs again.
  await Promise.allSettled(finishes.flat().map((finish) => definition.signal(CHANGE_UPDATE, finish)));
  return finishes.flat();
}

async function closedRecord(temporal: Temporal, id: string, run: OpenRun, exists: boolean): Promise<RunRecord> {
  const { runId, startedAt } = run;
  const failure = (error: string) => bareFailure({ id, runId, error, startedAt, finishedAt: startedAt });
  if (!exists) return failure('Temporal no longer has this run: it was deleted there, or its ID was used again.');
  return awaitRecord(temporal, runId).catch((error: unknown) => {
    // The run was admitted, lost its worker, and was then refused by the next worker.
    if (error instanceof PawlError && error.code !== 'environment') return failure(error.message);
    throw error;
  });
}
