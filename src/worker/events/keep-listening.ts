import { unwatchFile, watchFile } from 'node:fs';
import { bellFile, readListeners } from '../../project/temporal/listeners.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Listening } from './listening.ts';
import type { EventHost } from './start-event.ts';

const BELL_MS = 250;
const ROUND_MS = 2000;

/**
 * Follows the project's applied `on` until `signal` aborts. It resolves after the first round, and never rejects.
 * While nothing is applied it loads nothing, and asks only a server that other machines may use.
 */
export function keepListening(host: EventHost, signal: AbortSignal): Promise<void> {
  const { project, temporal } = host;
  let listening: Listening | undefined;
  let timer: NodeJS.Timeout | undefined;
  let rounds = Promise.resolve();
  let complaint: string | undefined;

  async function round(): Promise<void> {
    clearTimeout(timer);
    let goesOn = true;
    try {
      const listeners = await readListeners(temporal);
      if (listeners.length > 0) listening ??= new (await import('./listening.ts')).Listening(host);
      if (!signal.aborted) await listening?.follow(listeners);
      goesOn = listeners.length > 0 || !temporal.embedded;
      complaint = undefined;
    } catch (error) {
      if (complaint !== messageOf(error)) console.error(`Cannot follow the applied events: ${messageOf(error)}`);
      complaint = messageOf(error);
    }
    if (signal.aborted) listening?.close();
    else if (goesOn) timer = setTimeout(nextRound, ROUND_MS).unref();
  }

  function nextRound(): Promise<void> {
    rounds = rounds.then(round);
    return rounds;
  }

  watchFile(bellFile(project), { interval: BELL_MS, persistent: false }, nextRound);
  signal.addEventListener('abort', () => {
    unwatchFile(bellFile(project), nextRound);
    clearTimeout(timer);
    // The port is freed at once, for the worker that takes over.
    listening?.close();
  });
  return nextRound();
}
