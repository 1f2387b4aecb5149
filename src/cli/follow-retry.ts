import type { Command } from 'commander';
import type { Pawl, RetryOptions } from '../client/index.ts';
import { followRun } from './follow-run.ts';
import { note } from './output.ts';
import { ProgressDisplay } from './progress-display.ts';
import { stopOnInterrupt } from './stop-on-interrupt.ts';
import { oneLine, stderrColors } from './text.ts';
import { problemView } from './views/problem.ts';

/** Retries a run, and follows the retry to its end. */
export async function followRetry(command: Command, pawl: Pawl, earlier: string, options: RetryOptions): Promise<void> {
  const display = await ProgressDisplay.open();
  const starting = pawl.retry(earlier, { ...options, onWarning: (warning) => note(problemView(warning)) });
  const release = stopOnInterrupt(pawl, starting, display);
  try {
    const { runId } = await starting;
    display.line(stderrColors.dim(`Started ${oneLine(runId)}, a retry of ${oneLine(earlier)}`));
    await followRun(command, pawl, runId, display);
  } finally {
    release();
  }
}
