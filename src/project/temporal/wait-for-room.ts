import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Interceptor, StatusObject } from '@grpc/grpc-js';
import {
  defaultGrpcRetryOptions,
  makeGrpcRetryInterceptor,
  type WorkflowClientInterceptor,
  type WorkflowUpdateOptions,
} from '@temporalio/client';
import { causesOf } from './outage.ts';

/*
 * Temporal Cloud, and any server by default, refuses an update while its workflow has 10 in flight, and may abort those
 * as it does so. Either waits for its turn here, as it would in a server without that limit.
 */

const NO_ROOM = /concurrent in-flight updates/i;
const ABORTED = /workflow update was aborted$/i;
const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 5000;

/** Each try has the same id, by which Temporal applies an update only once. */
export const waitForRoom: WorkflowClientInterceptor = {
  startUpdate(input, next) {
    const options = withId(input.options);
    return untilTaken(() => next({ ...input, options }));
  },
  startUpdateWithStart(input, next) {
    const updateOptions = withId(input.updateOptions);
    return untilTaken(() => next({ ...input, updateOptions }));
  },
};

const withId = (options: WorkflowUpdateOptions) => ({ ...options, updateId: options.updateId ?? randomUUID() });

async function untilTaken<Output>(send: () => Promise<Output>): Promise<Output> {
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
    try {
      return await send();
    } catch (error) {
      if (!causesOf(error).some(({ message }) => NO_ROOM.test(message) || ABORTED.test(message))) throw error;
    }
    await sleep(waitMs * (0.5 + Math.random()));
  }
}

/** The SDK's own retries, but for that refusal, at which they would pause for seconds and then give up. */
export function retryOtherFaults(): Interceptor {
  const retry = defaultGrpcRetryOptions();
  return makeGrpcRetryInterceptor({
    ...retry,
    retryableDecider: (attempt, status) => !isNoRoom(status) && retry.retryableDecider(attempt, status),
  });
}

/** An update-with-start has the reason only among the details of its status. */
const isNoRoom = ({ details, metadata }: StatusObject) =>
  NO_ROOM.test([details, ...metadata.get('grpc-status-details-bin')].join());
