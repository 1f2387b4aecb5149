import { proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import type {
  CourierActivities,
  EngineActivities,
  LedgerActivities,
  WatchActivities,
} from '../protocol/activity-types.ts';
import { COURIER_QUEUE, HEARTBEAT_MS, REMOTE_FLAG, WATCH_QUEUE } from '../protocol/names.ts';

/** All of these are idempotent, and a run cannot go on without them, so they are tried until they work. */
const untilItWorks = { initialInterval: 100, maximumInterval: 2000 };

/** Workers may use different heartbeat timeouts, as a replay does not compare timeouts. */
const heartbeatMs = REMOTE_FLAG in globalThis ? HEARTBEAT_MS.remote : HEARTBEAT_MS.embedded;

export const patientEngine = (extraMs: number) =>
  proxyActivities<EngineActivities>({
    startToCloseTimeout: '5m',
    heartbeatTimeout: heartbeatMs + extraMs,
    retry: untilItWorks,
  });

export const engine = patientEngine(0);

/** The ledger's calls are short, so they run as local activities. That makes a `once` step several times cheaper. */
export const ledger = proxyLocalActivities<LedgerActivities>({ startToCloseTimeout: '2m', retry: untilItWorks });

export const watch = proxyActivities<WatchActivities>({
  taskQueue: WATCH_QUEUE,
  startToCloseTimeout: '1d',
  heartbeatTimeout: 2 * heartbeatMs,
  retry: untilItWorks,
});

export const couriers = proxyActivities<CourierActivities>({
  taskQueue: COURIER_QUEUE,
  startToCloseTimeout: '365d',
  heartbeatTimeout: 2 * heartbeatMs,
  retry: untilItWorks,
});
