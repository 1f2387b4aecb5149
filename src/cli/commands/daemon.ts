import { type Command, InvalidArgumentError } from 'commander';
import type { Daemon, Pawl } from '../../client/index.ts';
import { count } from '../../protocol/clip.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { clientAction, workflowOf } from '../context.ts';
import { followUntilEnded } from '../interrupts.ts';
import { printResult } from '../output.ts';
import { ProgressDisplay } from '../progress-display.ts';
import { RunReporter } from '../run-reporter.ts';
import { configurableCommand, valuesFromFlags } from '../start-options.ts';
import { oneLine, stderrColors } from '../text.ts';
import { noteProblem } from '../views/problem.ts';
import { clockTime } from '../views/schedules.ts';

export function registerDaemon(program: Command): void {
  const command = configurableCommand(program, 'daemon')
    .description('run a workflow again and again, until Ctrl-C or `stop`')
    .option('--interval <minutes>', 'from the end of one run to the start of the next', parseMinutes, 60);
  clientAction(command, async (pawl, _name: string, { interval }: { interval: number }) => {
    const display = await ProgressDisplay.open();
    const starting = pawl.daemon(workflowOf(command), {
      ...(await valuesFromFlags(pawl, command)),
      intervalMs: Math.ceil(interval * 60_000),
      onWarning: noteProblem,
    });
    const stop = (daemon: Daemon, now: boolean) => daemon.stop({ now });
    const cycles = await followUntilEnded(starting, display, stop, (daemon) => follow(pawl, daemon, display));
    const { id } = await starting;
    printResult(command, { id, cycles }, () => `The daemon of ${oneLine(id)} ended after ${count(cycles, 'cycle')}.`);
  });
}

function parseMinutes(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number of minutes above 0, such as 30.');
}

/** Shows a daemon's runs until it ends, and returns the number of its cycles. */
async function follow(pawl: Pawl, daemon: Daemon, display: ProgressDisplay): Promise<number> {
  const { id } = daemon;
  const say = (text: string) => display.line(stderrColors.dim(oneLine(text)));
  say(`The daemon outlives this terminal. Ctrl-C or \`${shellCommand('pawl', 'stop', id)}\` ends it.`);
  const reporter = new RunReporter(pawl, display);
  let reported = 0;
  for await (const { cycles, last, runId, nextRunAt } of daemon.watch()) {
    if (last && cycles > reported) await reporter.conclude(id, `[daemon] Cycle ${cycles} done`, last);
    reported = cycles;
    if (nextRunAt) say(`Next run: ${clockTime(nextRunAt)}`);
    if (runId) void reporter.follow(id, runId);
  }
  return reported;
}
