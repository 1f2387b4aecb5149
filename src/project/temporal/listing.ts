import { randomUUID } from 'node:crypto';
import { INTERNAL_PREFIX } from '../../protocol/names.ts';
import { poll } from '../system/poll.ts';
import type { Temporal } from './temporal.ts';

const MARKER = `${INTERNAL_PREFIX}marker`;
const PATIENCE_MS = 30_000;

/**
 * Waits until the ledger's lists have caught up with its keys. Temporal writes its lists from a queue, so this starts a
 * workflow that nothing will run, and waits for that to be listed.
 */
export async function awaitListing({ ledger, ledgerNamespace: namespace }: Temporal): Promise<void> {
  const workflowId = `${MARKER}/${randomUUID()}`;
  await ledger.workflow.start(MARKER, { workflowId, taskQueue: MARKER, workflowExecutionTimeout: 2 * PATIENCE_MS });
  await poll(async () => (await ledger.workflow.count(`WorkflowId = '${workflowId}'`)).count > 0, PATIENCE_MS);
  await ledger.workflowService.deleteWorkflowExecution({ namespace, workflowExecution: { workflowId } });
}
