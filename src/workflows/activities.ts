import { proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import type { EngineActivities, LedgerActivities, WatchActivities } from '../activities/activity-types.ts';
import { WATCH_QUEUE } from '../protocol/names.ts';

/** All of these are idempotent, and a run cannot go on without them, so they are tried until they work. */
const untilItWorks = { initialInterval: 100, maximumInterval: 2000 };

export const patientEngine = (extraMs: number) =>
  proxyActivities<EngineActivities>({
    startToCloseTimeout: '5m',
    heartbeatTimeout: 3000 + extraMs,
    retry: untilItWorks,
  });

export const engine = patientEngine(0);

/** Local, as they are short: that makes a `once` step several times cheaper. */
export const ledger = proxyLocalActivities<LedgerActivities>({ startToCloseTimeout: '2m', retry: untilItWorks });

export const watch = proxyActivities<WatchActivities>({
  taskQueue: WATCH_QUEUE,
  startToCloseTimeout: '1d',
  heartbeatTimeout: '6s',
  retry: untilItWorks,
});
