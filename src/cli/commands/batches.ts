import type { Command } from 'commander';
import type { Batch, BatchResult, DailyWorkflow, Pawl } from '../../client/index.ts';
import { PawlError } from '../../protocol/errors.ts';
import { clientAction, withClient } from '../context.ts';
import { EXIT } from '../exit-status.ts';
import { followUntilEnded } from '../interrupts.ts';
import { note, printResult, printText, toJson, wantsJson } from '../output.ts';
import { ProgressDisplay } from '../progress-display.ts';
import { RunReporter } from '../run-reporter.ts';
import { colors, oneLine, stderrColors, table } from '../text.ts';
import { tinted } from '../views/words.ts';

export function registerOrchestrate(program: Command): void {
  const command = program
    .command('orchestrate')
    .description('run several workflows: in order on each platform, and the platforms side by side')
    .argument('[workflows...]', 'ids, aliases or paths')
    .option('--ids <a,b>', 'the same as the arguments');
  command.action(async (bare: string[], { ids = '' }: { ids?: string }) => {
    const names = [...bare, ...ids.split(',').map((id) => id.trim())].filter(Boolean);
    if (names.length === 0) throw new PawlError('usage', 'Name the workflows: `pawl orchestrate --ids a,b`.');
    await withClient(command, async (pawl) => {
      const starting = pawl.orchestrate(names);
      const results = await followBatch(pawl, starting);
      const { missing } = await starting;
      for (const name of missing) note(`${stderrColors.yellow('warning:')} There is no workflow "${oneLine(name)}".`);
      // The JSON is on one line, as programs written for LocoAgent expect.
      printText(wantsJson(command) ? toJson({ requested: names.length, missing, results }) : batchView(results));
    });
  });
}

export function registerRunDue(program: Command): void {
  const command = program
    .command('run-due')
    .alias('run-tasks')
    .description('run, one by one, the "daily" workflows that have not run today')
    .option('--platform <name>', "only this platform's")
    .option('--dry-run', 'only show what is due');
  clientAction(command, async (pawl, { platform, dryRun }: { platform?: string; dryRun?: true }) => {
    if (dryRun) {
      const daily = await pawl.daily({ platform });
      const results = daily.map((each) => ({ ...each, status: each.skipped ? 'skipped' : 'due' }));
      return printResult(command, { dryRun, results }, () => dueView(daily));
    }
    const results = await followBatch(pawl, pawl.runDue({ platform }));
    printResult(command, { results }, () => batchView(results));
  });
}

function dueView(daily: DailyWorkflow[]): string {
  const rows = daily.map(({ id, skipped }) => [oneLine(id), skipped ? `would be skipped: ${skipped}` : 'would run']);
  return rows.length > 0 ? table(rows) : 'No such workflow has the schedule "daily".';
}

/** Shows a batch until it ends, sets the exit status by its worst result, and yields the results. */
async function followBatch(pawl: Pawl, starting: Promise<Batch>): Promise<BatchResult[]> {
  const display = await ProgressDisplay.open();
  const reporter = new RunReporter(pawl, display);
  let interrupted = false;
  const stop = (batch: Batch, now: boolean) => {
    interrupted = true;
    return batch.stop({ now });
  };
  let results: BatchResult[] = [];
  await followUntilEnded(starting, display, stop, async (batch) => {
    for await (const state of batch.watch()) {
      for (const result of state.results.slice(results.length)) await reporter.conclude(result.id, result.id, result);
      for (const { id, runId } of state.running) void reporter.follow(id, runId);
      results = state.results;
    }
  });
  const ended = (status: string) => results.some((result) => result.status === status);
  process.exitCode = ended('failed') ? EXIT.failed : ended('partial') || interrupted ? EXIT.partial : EXIT.success;
  return results;
}

function batchView(results: BatchResult[]): string {
  const rows = results.map(({ id, platform, status, stepsCompleted, stepsTotal, skipped, error }) => [
    colors.bold(oneLine(id)),
    oneLine(platform ?? '-'),
    tinted(status),
    skipped ? '-' : `${stepsCompleted}/${stepsTotal}`,
    oneLine(skipped ?? error ?? ''),
  ]);
  return rows.length > 0 ? table(rows, ['ID', 'PLATFORM', 'RESULT', 'STEPS', '']) : 'Nothing was run.';
}
