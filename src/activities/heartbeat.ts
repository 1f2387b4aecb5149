import { Context } from '@temporalio/activity';

/** Also how soon a step hears of a stop, since cancellation comes back with a heartbeat. */
const BEAT_MS = 500;

/** Tells the server that this worker is alive for as long as `work` takes, however silent the work is. */
export async function withHeartbeat<T>(work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  if (context.info.isLocal) return work();
  const beat = setInterval(() => context.heartbeat(), BEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(beat);
  }
}
