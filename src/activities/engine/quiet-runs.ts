import { rm } from 'node:fs/promises';
import { runFolder } from '../../project/folder/run-files.ts';
import { describeIfExists } from '../../project/temporal/keepers.ts';
import { describeRun } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import type { QuietRuns } from '../../protocol/definition.ts';
import { DEFINITION_TYPE, LEASE_TYPE, SLOT_TYPE } from '../../protocol/names.ts';
import type { Host } from '../host.ts';

/** A keeper starts afresh only after some 30 runs, so its old histories need not be looked for at each. */
const RUNS_A_SWEEP = 10;
const MOST_SWEPT = 20;

/** Removes what the quiet run ahead of the latest has left: its history, its slot's and its files. */
export async function forgetQuietRun({ project, temporal }: Host, { former, count }: QuietRuns): Promise<void> {
  const run = former && (await describeRun(temporal, former));
  if (run && run.status.name !== 'RUNNING') {
    const slot = await describeIfExists(temporal.client, `${SLOT_TYPE}/${run.workflowId}`);
    await rm(runFolder(project, run.workflowId), { recursive: true, force: true });
    for (const each of [slot ?? [], run].flat()) await remove(temporal, each);
  }
  if (count % RUNS_A_SWEEP === 0) await sweepKeepers(temporal);
}

/** Each run adds to the histories of these keepers, which carry all that they know into their next. */
async function sweepKeepers(temporal: Temporal): Promise<void> {
  const query = `WorkflowType IN ('${DEFINITION_TYPE}', '${LEASE_TYPE}') AND ExecutionStatus = 'ContinuedAsNew'`;
  let left = MOST_SWEPT;
  for await (const execution of temporal.client.workflow.list({ query, pageSize: MOST_SWEPT })) {
    // The list lags, so it may still name one that is gone.
    if (await describeIfExists(temporal.client, execution.workflowId, execution.runId))
      await remove(temporal, execution);
    if (--left === 0) return;
  }
}

function remove({ client, namespace }: Temporal, { workflowId, runId }: { workflowId: string; runId: string }) {
  return client.workflowService.deleteWorkflowExecution({ namespace, workflowExecution: { workflowId, runId } });
}
