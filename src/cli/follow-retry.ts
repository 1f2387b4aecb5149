import type { Command } from 'commander';
import type { Pawl, RetryOptions, StartedRun } from '../client/index.ts';
import { followRun } from './follow-run.ts';
import { followUntilEnded } from './interrupts.ts';
import { ProgressDisplay } from './progress-display.ts';
import { oneLine, stderrColors } from './text.ts';
import { noteProblem } from './views/problem.ts';

/** Retries a run, and follows the retry to its end. */
export async function followRetry(command: Command, pawl: Pawl, earlier: string, options: RetryOptions): Promise<void> {
  const display = await ProgressDisplay.open();
  const starting = pawl.retry(earlier, { ...options, onWarning: noteProblem });
  await followUntilEnded(starting, display, stopper(pawl), ({ runId }) => {
    display.line(stderrColors.dim(`Started ${oneLine(runId)}, a retry of ${oneLine(earlier)}`));
    return followRun(command, pawl, runId, display);
  });
}

export const stopper = (pawl: Pawl) => (run: StartedRun, now: boolean) => pawl.stopRun(run.runId, { now });
