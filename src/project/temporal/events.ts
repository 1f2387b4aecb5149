import type { QueueChange, QueueMemo } from '../../protocol/events.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import { QUEUE_TYPE, RUN_QUEUE } from '../../protocol/names.ts';
import { changeKeeper, describeIfExists, memoOf } from './keepers.ts';
import type { Temporal } from './temporal.ts';

/** Temporal forgets a run's ID after its retention, so the ledger notes each event whose run has begun. */
export const eventKeyRef = (id: string, key: string): KeyRef => ({ kind: 'dedup', store: `events:${id}`, key });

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

export function changeQueue({ client }: Temporal, id: string, change: QueueChange): Promise<QueueMemo> {
  return changeKeeper<QueueMemo, QueueMemo>(
    { client, type: QUEUE_TYPE, workflowId: queueWorkflowId(id), taskQueue: RUN_QUEUE, seed: () => [] },
    change,
  );
}
