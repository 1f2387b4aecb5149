import { status as Code, InterceptingCall, type Interceptor } from '@grpc/grpc-js';
import { type ConnectionOptions, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import { fullDisk } from '../folder/disk-space.ts';
import type { Project } from '../folder/project.ts';
import { ask } from '../supervisor/socket.ts';

const RETRY_INTERVAL_MS = 500;
/** These attempts take about a minute. */
const MAX_ATTEMPTS = 120;
const SLOW_CALL_MS = 3000;

interface Obstacle {
  reason: string;
  /** Whether waiting is pointless. */
  final: boolean;
}

type Diagnose = () => Promise<Obstacle | undefined>;

/**
 * Options for a connection to the embedded server at `address`. A killed server is back within seconds, so calls
 * wait for it. When it cannot come back or cannot write, they fail with the cause instead of hanging; with
 * `needsWorker`, also when the worker keeps dying.
 */
export function rideOutRestarts(project: Project, address: string, needsWorker: boolean): ConnectionOptions {
  // Hundreds of calls may be waiting, and one answer serves them all.
  let asking: ReturnType<Diagnose> | undefined;
  const diagnoseOnce: Diagnose = () => {
    asking ??= diagnose(project, address, needsWorker).finally(() => {
      setTimeout(() => (asking = undefined), RETRY_INTERVAL_MS / 2).unref();
    });
    return asking;
  };
  return {
    interceptors: [retryFailedCalls(diagnoseOnce), watchSlowCalls(diagnoseOnce)],
    channelArgs: {
      'grpc.initial_reconnect_backoff_ms': 100,
      'grpc.max_reconnect_backoff_ms': RETRY_INTERVAL_MS,
      'grpc.enable_http_proxy': 0,
    },
  };
}

function retryFailedCalls(diagnose: Diagnose): Interceptor {
  const retry = defaultGrpcRetryOptions({ maxIntervalMs: () => RETRY_INTERVAL_MS });
  return (options, nextCall) => {
    // `retryableDecider` cannot await, so each failure asks for a diagnosis, and the next failure goes by it.
    let diagnosis: Obstacle | undefined;
    return makeGrpcRetryInterceptor({
      ...retry,
      retryableDecider(attempt, status) {
        if (!retry.retryableDecider(1, status)) return false;
        if (attempt >= MAX_ATTEMPTS || diagnosis?.final) {
          status.details = diagnosis?.reason ?? status.details;
          return false;
        }
        void diagnose().then((found) => (diagnosis = found));
        return true;
      },
    })(options, nextCall);
  };
}

/** Cancels a slow call that cannot succeed. A server holds calls open when its disk is full or its worker is gone. */
function watchSlowCalls(diagnose: Diagnose): Interceptor {
  return (options, nextCall) => {
    const call = nextCall(options);
    return new InterceptingCall(call, {
      start(metadata, _listener, next) {
        const timer = setInterval(async () => {
          const diagnosis = await diagnose();
          if (diagnosis?.final) call.cancelWithStatus(Code.FAILED_PRECONDITION, diagnosis.reason);
        }, SLOW_CALL_MS).unref();
        next(metadata, {
          onReceiveStatus(status, forward) {
            clearInterval(timer);
            forward(status);
          },
        });
      },
    });
  };
}

async function diagnose(project: Project, address: string, needsWorker: boolean): Promise<Obstacle | undefined> {
  const full = fullDisk(project);
  if (full) return { final: true, reason: `pawl cannot record anything: ${full}` };
  const status = await ask(project, 'status', {}).catch(() => undefined);
  if (!status) return { final: false, reason: 'The Temporal server was stopped. Open runs go on after `pawl up`.' };
  const serves = status.serverPid !== undefined;
  if (status.problem && (needsWorker || !serves)) return { final: true, reason: status.problem };
  if (!serves || status.address === address) return undefined;
  const reason = `The Temporal server moved to ${status.address}, as its port was taken. Open runs go on; connect again.`;
  return { final: true, reason };
}
