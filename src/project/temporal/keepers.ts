import {
  type Client,
  WithStartWorkflowOperation,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowExecutionDescription,
  WorkflowNotFoundError,
  type WorkflowStartOptions,
} from '@temporalio/client';
import { ignoring } from '../../protocol/errors.ts';
import { CHANGE_UPDATE, MEMO_KEY, WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names.ts';

/** An internal workflow that stays open to keep one piece of state: a definition's, a lease's, a key's or a rate's. */
export interface Keeper<Memo> {
  client: Client;
  type: string;
  workflowId: string;
  taskQueue: string;
  /** Makes the workflow's argument. `lastMemo` is that of an earlier keeper with this ID that was terminated. */
  seed(lastMemo: Memo | undefined): unknown;
}

/** Applies one change, starting the keeper if need be. Changes are applied one at a time. */
export async function changeKeeper<Memo, Reply>(
  keeper: Keeper<Memo>,
  change: unknown,
  update = CHANGE_UPDATE,
): Promise<Reply> {
  try {
    return await updateWithStart(keeper, update, change, undefined);
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    // Somebody terminated the keeper. Its memo outlives it, and holds what must not be forgotten.
    const closed = await describeIfExists(keeper.client, keeper.workflowId);
    return await updateWithStart(keeper, update, change, { memo: memoOf<Memo>(closed) });
  }
}

function updateWithStart<Memo, Reply>(
  keeper: Keeper<Memo>,
  update: string,
  change: unknown,
  revive?: { memo: Memo | undefined },
) {
  const { client, type, workflowId, taskQueue } = keeper;
  return client.workflow.executeUpdateWithStart<(seed: unknown) => Promise<void>, Reply, [unknown]>(update, {
    args: [change],
    startWorkflowOperation: new WithStartWorkflowOperation(type, {
      workflowId,
      taskQueue,
      args: [keeper.seed(revive?.memo)],
      memo: revive?.memo === undefined ? undefined : { [MEMO_KEY]: revive.memo },
      workflowIdConflictPolicy: 'USE_EXISTING',
      workflowIdReusePolicy: revive ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    }),
  });
}

/**
 * Makes a keeper whose seed is its memo; false if there is one already. It sleeps until its first change, so this
 * takes one write and no worker.
 */
export function createKeeper<Memo>({ client, type, workflowId, taskQueue }: Keeper<Memo>, memo: Memo) {
  return startIfNew(client, type, {
    workflowId,
    taskQueue,
    args: [memo],
    memo: { [MEMO_KEY]: memo },
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    // An update-with-start cuts the delay short.
    startDelay: '36500d',
  });
}

/** Starts a workflow. False if its ID is taken. */
export async function startIfNew(client: Client, type: string, options: WorkflowStartOptions): Promise<boolean> {
  return !!(await client.workflow.start(type, options).catch(ignoring(WorkflowExecutionAlreadyStartedError)));
}

export function describeIfExists(client: Client, workflowId: string, executionId?: string) {
  return client.workflow.getHandle(workflowId, executionId).describe().catch(ignoring(WorkflowNotFoundError));
}

export function memoOf<Memo>(workflow: Pick<WorkflowExecutionDescription, 'memo'> | undefined): Memo | undefined {
  return workflow?.memo?.[MEMO_KEY] as Memo | undefined;
}
