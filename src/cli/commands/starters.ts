import { type Command, InvalidArgumentError } from 'commander';
import type { Batch, BatchResult, Daemon, DailyWorkflow, Pawl, RunOutcome } from '../../client/index.ts';
import { count } from '../../protocol/clip.ts';
import { PawlError } from '../../protocol/errors.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { clientAction, withClient, workflowOf } from '../context.ts';
import { followUntilEnded } from '../interrupts.ts';
import { EXIT, note, noteProblem, printResult, printText, toJson, wantsJson } from '../output.ts';
import { ProgressDisplay } from '../progress-display.ts';
import { configurableCommand, valuesFromFlags } from '../start-options.ts';
import { stderrColors as c, colors, oneLine, stderrColors, table, tinted } from '../text.ts';
import { logLine } from '../views/progress.ts';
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

/** Shows the logs and outcomes of the runs that a daemon or a batch starts. */
class RunReporter {
  readonly #pawl: Pawl;
  readonly #display: ProgressDisplay;
  readonly #following = new Map<string, { shown: Promise<void>; leave: AbortController }>();

  constructor(pawl: Pawl, display: ProgressDisplay) {
    this.#pawl = pawl;
    this.#display = display;
  }

  /** Resolves when the run has ended, or was left waiting. Asking again shows nothing twice. */
  follow(id: string, runId: string): Promise<void> {
    const known = this.#following.get(runId);
    if (known) return known.shown;
    const leave = new AbortController();
    // A log that cannot be read is no reason to stop watching the runs.
    const shown = this.#showLog(id, runId, leave.signal).catch(() => {});
    this.#following.set(runId, { shown, leave });
    return shown;
  }

  async conclude(id: string, title: string, outcome: RunOutcome): Promise<void> {
    const { runId, status, stepsCompleted, stepsTotal, skipped, error } = outcome;
    if (runId) {
      const shown = this.follow(id, runId);
      if (status === 'waiting') this.#following.get(runId)?.leave.abort();
      await shown;
      this.#following.delete(runId);
    }
    const detail = oneLine(skipped ?? `${stepsCompleted}/${stepsTotal} steps`);
    this.#display.line(`${c.bold(oneLine(title))}: ${tinted(status, c)} (${detail}) ${oneLine(error ?? '')}`.trimEnd());
  }

  async #showLog(id: string, runId: string, signal: AbortSignal): Promise<void> {
    for await (const entry of this.#pawl.logs(runId, { follow: true, signal })) {
      this.#display.line(`${c.dim(`[${oneLine(id)}]`)} ${logLine(entry, c)}`);
    }
  }
}
