import { messageOf } from '../protocol/errors.ts';
import { EXIT } from './output.ts';
import type { ProgressDisplay } from './progress-display.ts';
import { plain, stderrColors } from './text.ts';

/** `npm run` passes on the Ctrl-C that the terminal has already sent to both npm and pawl. */
const ECHO_MS = process.env.npm_lifecycle_event && process.stderr.isTTY ? 250 : 0;

/**
 * Runs `follow` on the run, daemon or batch that is being started. Meanwhile a Ctrl-C calls `end`, a second one calls
 * it with `now`, and a third gives up waiting.
 */
export async function followUntilEnded<Started, Result>(
  starting: Promise<Started>,
  display: ProgressDisplay,
  end: (started: Started, now: boolean) => Promise<void>,
  follow: (started: Started) => Promise<Result>,
): Promise<Result> {
  let presses = 0;
  let lastPress = 0;
  const say = (text: string) => display.line(`${display.live ? '\r' : ''}${stderrColors.yellow(text)}`);

  const stop = async (now: boolean) => {
    // A start that fails is reported by the command.
    const started = await starting.catch(() => undefined);
    if (started) await end(started, now).catch((error) => say(plain(messageOf(error))));
  };

  const onInterrupt = () => {
    if (Date.now() - lastPress < ECHO_MS) return;
    lastPress = Date.now();
    presses += 1;
    if (presses === 1) say('Stopping at the next checkpoint. Press Ctrl-C again to stop now.');
    else if (presses === 2) say('Stopping now.');
    else {
      say('No longer waiting. The run may still be open: see `pawl status`.');
      process.exit(EXIT.partial);
    }
    void stop(presses > 1);
  };
  process.on('SIGINT', onInterrupt);
  return starting.then(follow).finally(() => process.off('SIGINT', onInterrupt));
}

/** The first signal asks for an orderly end, and a second one does not wait for it. */
export function untilInterrupted(): AbortSignal {
  const stopping = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.on(name, () => (stopping.signal.aborted ? process.exit(EXIT.failed) : stopping.abort()));
  }
  return stopping.signal;
}
