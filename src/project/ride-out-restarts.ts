import { type ConnectionOptions, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import type { Project } from './project.ts';
import { ask } from './supervisor/socket.ts';

const RETRY_INTERVAL_MS = 500;
/** About a minute. */
const MAX_ATTEMPTS = 120;

interface Diagnosis {
  reason: string;
  /** Whether waiting is pointless. */
  final: boolean;
}

/**
 * Options for a connection to the embedded server at `address`. A killed server is back within seconds, so calls
 * wait for it. One that cannot come back fails them with the supervisor's reason.
 */
export function rideOutRestarts(project: Project, address: string): ConnectionOptions {
  const retry = defaultGrpcRetryOptions({ maxAttempts: MAX_ATTEMPTS, maxIntervalMs: () => RETRY_INTERVAL_MS });
  // The decider cannot wait, so each failure asks the supervisor, and the next one goes by the answer.
  let latest: Diagnosis | undefined;
  let asking = false;
  const interceptor = makeGrpcRetryInterceptor({
    ...retry,
    retryableDecider(attempt, status) {
      if (status.details.includes('disk is full') || !retry.retryableDecider(1, status)) return false;
      // On the first attempts the answer may still be that of an earlier outage.
      const diagnosis = attempt > 2 ? latest : undefined;
      if (attempt >= MAX_ATTEMPTS || diagnosis?.final) {
        status.details = diagnosis?.reason ?? status.details;
        return false;
      }
      if (!asking) {
        asking = true;
        void diagnose(project, address).then((found) => {
          latest = found;
          asking = false;
        });
      }
      return true;
    },
  });
  return {
    interceptors: [interceptor],
    channelArgs: {
      'grpc.initial_reconnect_backoff_ms': 100,
      'grpc.max_reconnect_backoff_ms': RETRY_INTERVAL_MS,
      'grpc.enable_http_proxy': 0,
    },
  };
}

async function diagnose(project: Project, address: string): Promise<Diagnosis | undefined> {
  const status = await ask(project, 'status', {}).catch(() => undefined);
  if (!status) return { final: false, reason: 'The Temporal server was stopped. Open runs go on after `pawl up`.' };
  if (status.serverPid === undefined) return status.problem ? { final: true, reason: status.problem } : undefined;
  if (status.address === address) return undefined;
  const reason = `The Temporal server moved to ${status.address}, as its port was taken. Open runs go on; connect again.`;
  return { final: true, reason };
}
