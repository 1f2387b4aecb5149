import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { WorkflowNotFoundError } from '@temporalio/client';
import { memoOf, startIfNew } from '../../../project/temporal/keepers.ts';
import type { Temporal } from '../../../project/temporal/temporal.ts';
import { ignoring, PawlError } from '../../../protocol/errors.ts';
import { MEMO_KEY, RUN_QUEUE, STARTER_TASK_TIMEOUT_MS } from '../../../protocol/names.ts';
import { STOP_SIGNAL } from '../../../protocol/run.ts';
import type { Session } from '../../session.ts';
import type { StopOptions, WaitOptions } from '../../types.ts';

const POLL_MS = 500;

/** Starts a starter: a workflow that starts runs, such as a daemon or a batch. False if one with this id is open already. */
export async function startStarter({ client }: Temporal, type: string, workflowId: string, input: { state: unknown }) {
  return startIfNew(client, type, {
    workflowId,
    taskQueue: RUN_QUEUE,
    args: [input],
    memo: { [MEMO_KEY]: input.state },
    workflowTaskTimeout: STARTER_TASK_TIMEOUT_MS,
  });
}

/** Does nothing if the starter has ended, or never existed. */
export async function stopStarter({ client }: Temporal, workflowId: string, { now = false }: StopOptions) {
  await client.workflow.getHandle(workflowId).signal(STOP_SIGNAL, { now }).catch(ignoring(WorkflowNotFoundError));
}

export function starterAt<State>(session: Session, workflowId: string) {
  return {
    watch: ({ signal }: WaitOptions = {}) => watch<State>(session, workflowId, signal),
    stop: (options: StopOptions = {}) => session.use((temporal) => stopStarter(temporal, workflowId, options)),
  };
}

async function* watch<State>(session: Session, workflowId: string, signal?: AbortSignal): AsyncGenerator<State> {
  let [state, status]: [State | undefined, string] = [undefined, 'RUNNING'];
  const hasNews = async ({ client }: Temporal) => {
    const before = [state, status];
    const description = await client.workflow.getHandle(workflowId).describe();
    const { name } = description.status;
    [state, status] = [memoOf<State>(description), name === 'CONTINUED_AS_NEW' ? 'RUNNING' : name];
    return !isDeepStrictEqual([state, status], before) || sleep(POLL_MS, false);
  };
  while (status === 'RUNNING') {
    if (!(await session.pollUntil('act', hasNews, signal))) {
      throw new PawlError('environment', 'pawl was stopped with `pawl down`. This goes on when it is next started.');
    }
    if (state) yield state;
  }
  if (status !== 'COMPLETED') throw new PawlError('refused', `${workflowId} was ended through Temporal (${status}).`);
}
