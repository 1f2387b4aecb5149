import type { Command } from 'commander';
import type { Pawl, RetryOptions, StartedRun } from '../client/index.ts';
import { followRun } from './follow-run.ts';
import { followUntilEnded } from './interrupts.ts';
import { ProgressDisplay } from './progress-display.ts';
import { startFromFlags } from './start-options.ts';
import { oneLine, stderrColors } from './text.ts';
import { noteProblem } from './views/problem.ts';

interface RunManner {
  /** The workflow to start, if it is not the one that the command names. */
  workflow?: string;
  /** Stays with the run, in place of showing its log. */
  follow?(runId: string): Promise<void>;
}

/** Starts a run from the command's flags and stays with it. Ctrl-C stops it. */
export async function runToEnd(command: Command, pawl: Pawl, { workflow, follow }: RunManner = {}): Promise<void> {
  const display = await ProgressDisplay.open();
  const starting = startFromFlags(pawl, command, workflow);
  const dryRun = command.opts().dryRun ? ' as a dry run' : '';
  await followUntilEnded(starting, display, stopper(pawl), ({ runId, joined }) => {
    display.line(stderrColors.dim(`${joined ? 'Joined' : 'Started'} ${oneLine(runId)}${dryRun}`));
    return follow ? follow(runId) : followRun(command, pawl, runId, display);
  });
}

/** Retries a run, and follows the retry to its end. */
export async function followRetry(command: Command, pawl: Pawl, earlier: string, options: RetryOptions): Promise<void> {
  const display = await ProgressDisplay.open();
  const starting = pawl.retry(earlier, { ...options, onWarning: noteProblem });
  await followUntilEnded(starting, display, stopper(pawl), ({ runId }) => {
    display.line(stderrColors.dim(`Started ${oneLine(runId)}, a retry of ${oneLine(earlier)}`));
    return followRun(command, pawl, runId, display);
  });
}

const stopper = (pawl: Pawl) => (run: StartedRun, now: boolean) => pawl.stopRun(run.runId, { now });
