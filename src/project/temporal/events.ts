import type { QueueChange, QueueMemo } from '../../protocol/events.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import { EVENTS_STORE_PREFIX } from '../../protocol/ledger.ts';
import { CHANGE_UPDATE, QUEUE_TYPE, RUN_QUEUE, WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names.ts';
import { describeIfExists, memoOf } from './keepers.ts';
import { createKey, listKeys } from './ledger.ts';
import { awaitListing } from './listing.ts';
import type { Temporal } from './temporal.ts';

/** Temporal forgets a run's ID after its retention, so the ledger notes each event whose run has begun. */
export const eventKeyRef = (id: string, key: string): KeyRef => ({
  kind: 'dedup',
  store: EVENTS_STORE_PREFIX + id,
  key,
});

/** Makes the events that have had their runs under one id known under another, and yields how many they are. */
export async function copyEventKeys(temporal: Temporal, formerId: string, id: string): Promise<number> {
  await awaitListing(temporal);
  const entries = await listKeys(temporal, eventKeyRef(formerId, '').store);
  for (const entry of entries) await createKey(temporal, { ...entry, ref: eventKeyRef(id, entry.ref.key) });
  return entries.length;
}

const queueWorkflowId = (id: string) => `${QUEUE_TYPE}/${id}`;

export async function readQueue({ client }: Temporal, id: string): Promise<QueueMemo> {
  const keeper = await describeIfExists(client, queueWorkflowId(id));
  const isGone = keeper?.status.name === 'TERMINATED';
  return (!isGone && memoOf<QueueMemo>(keeper)) || { length: 0 };
}

/** The queues that hold runs, by their definition's id. It takes one call, but may miss a change of the last moment. */
export async function listQueues({ client }: Temporal): Promise<Map<string, QueueMemo>> {
  const queues = new Map<string, QueueMemo>();
  const query = `WorkflowType = '${QUEUE_TYPE}' AND ExecutionStatus = 'Running'`;
  for await (const keeper of client.workflow.list({ query })) {
    const queue = memoOf<QueueMemo>(keeper);
    if (queue?.length) queues.set(keeper.workflowId.slice(queueWorkflowId('').length), queue);
  }
  return queues;
}

/** It sends a signal and waits for no reply, since hundreds of runs may join at once. */
export async function changeQueue({ client }: Temporal, id: string, change: QueueChange): Promise<void> {
  await client.workflow.signalWithStart(QUEUE_TYPE, {
    workflowId: queueWorkflowId(id),
    taskQueue: RUN_QUEUE,
    args: [[]],
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    signal: CHANGE_UPDATE,
    signalArgs: [change],
  });
}
