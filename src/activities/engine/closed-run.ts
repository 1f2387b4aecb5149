import { changeDefinition } from '../../project/temporal/definition-state.ts';
import { changeKey } from '../../project/temporal/ledger.ts';
import { isDisconnection, isOutage } from '../../project/temporal/outage.ts';
import { answeringExecutions, executionsOf } from '../../project/temporal/run-executions.ts';
import { describeRun } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import type { DefinitionMemo } from '../../protocol/definition.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import { LEFT_BEHIND_QUERY, type LeftBehind } from '../../protocol/ledger.ts';
import type { RunRef } from '../../protocol/run-ref.ts';

export async function examineRun(temporal: Temporal, id: string, run: RunRef): Promise<DefinitionMemo> {
  const unsettled = await recordLeftBehind(temporal, run);
  return (await changeDefinition(temporal, id, { kind: 'examined', run, unsettled })).memo;
}

/** Tells the ledger what a closed run knew and had not told it. Yields the keys that this may have made unknown. */
export async function recordLeftBehind(temporal: Temporal, run: RunRef): Promise<KeyRef[]> {
  const updates = await askRun(temporal, run).catch((error: unknown): LeftBehind => {
    if (isOutage(error) || isDisconnection(error)) throw error;
    // A run that can never be read must not bar its workflow for good.
    console.error(`Cannot tell what run ${run.runId} was doing when it ended: ${messageOf(error)}`);
    return [];
  });
  for (const { ref, change } of updates) await changeKey(temporal, ref, change);
  return updates.map(({ ref }) => ref).filter(({ kind }) => kind === 'once');
}

async function askRun(temporal: Temporal, run: RunRef): Promise<LeftBehind> {
  if (!(await describeRun(temporal, run))) return [];
  const last = answeringExecutions(await executionsOf(temporal, run.runId)).at(-1);
  return temporal.client.workflow.getHandle(run.runId, last).query<LeftBehind>(LEFT_BEHIND_QUERY);
}
