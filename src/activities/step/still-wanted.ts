import { Context } from '@temporalio/activity';
import { messageOf } from '../../protocol/errors.ts';
import type { Host } from '../host.ts';
import { StepError } from '../step-runner.ts';

/** Well within the shortest heartbeat timeout, so Temporal cannot have given up on an attempt that is younger. */
const SURELY_WANTED_MS = 1000;

/**
 * Makes the check that an attempt passes just before it acts. One that was held up may have been reported as unknown
 * meanwhile, and if it acted now, it would be after a person had looked and found nothing.
 */
export function stillWanted({ temporal }: Host): () => Promise<void> {
  const { taskToken, currentAttemptScheduledTimestampMs: scheduledAt } = Context.current().info;
  return async () => {
    if (Date.now() - scheduledAt < SURELY_WANTED_MS) return;
    await temporal.client.workflowService
      .recordActivityTaskHeartbeat({ namespace: temporal.namespace, taskToken })
      .catch((cause: unknown) => {
        const message = `It was held up, and Temporal may no longer wait for it (${messageOf(cause)}).`;
        throw new StepError(message, { code: 'interrupted' }, { cause });
      });
  };
}
