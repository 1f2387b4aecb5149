import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { QuickClient } from '../client/errands/quick-client.ts';
import type { InboxItem, LogEntry, Pawl, RetryOptions, RunRecord, StartedRun } from '../client/index.ts';
import { InlinePrompts, type Settler } from './inline-prompts.ts';
import { followUntilEnded } from './interrupts.ts';
import { exitStatusOfRun, insistsOnJson, note, noteProblem, printResult, printText, wantsJson } from './output.ts';
import { ProgressDisplay } from './progress-display.ts';
import { startFromFlags } from './start-options.ts';
import { oneLine, plain, stderrColors } from './text.ts';
import { logLine } from './views/progress.ts';
import { recordView, verdict } from './views/record.ts';

type Follower = Settler & Pick<QuickClient, 'wait' | 'logs' | 'progress'>;

interface RunManner {
  /** The workflow to start, if it is not the one that the command names. */
  workflow?: string;
  /** Stays with the run, in place of showing its log. */
  follow?(runId: string): Promise<void>;
}

/** Starts a run from the command's flags and stays with it. Ctrl-C stops it. */
export async function runToEnd(
  command: Command,
  pawl: QuickClient,
  { workflow, follow }: RunManner = {},
): Promise<void> {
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

const stopper = (pawl: Pick<Pawl, 'stopRun'>) => (run: StartedRun, now: boolean) => pawl.stopRun(run.runId, { now });

const POLL_MS = 400;
const REDRAW_MS = 100;

/** Shows a run until it ends, prints its record and sets the exit status. */
export async function followRun(
  command: Command,
  pawl: Follower,
  runId: string,
  display: ProgressDisplay,
): Promise<void> {
  const ended = new AbortController();
  const prompts = display.live && process.stdin.isTTY ? new InlinePrompts(pawl, display) : undefined;
  const redrawing = setInterval(() => display.redraw(), REDRAW_MS);
  if (display.live) void pollProgress(pawl, runId, display, ended.signal, (inbox) => prompts?.offer(inbox));

  let record: RunRecord;
  let hasConsole: boolean;
  try {
    // Both run together, because only `wait` starts a worker if none is there.
    [record, hasConsole] = await Promise.all([pawl.wait(runId), showLog(command, pawl, runId, display)]);
  } finally {
    ended.abort();
    clearInterval(redrawing);
    await prompts?.close();
    display.show();
  }
  if (!hasConsole || insistsOnJson(command)) return reportRecord(command, record);
  note(verdict(record, stderrColors));
  process.exitCode = exitStatusOfRun(record);
}

/** Shows the log. Returns whether the workflow printed lines of its own, which then replace the steps' lines. */
async function showLog(command: Command, pawl: Follower, runId: string, display: ProgressDisplay): Promise<boolean> {
  const hidden = new Set<LogEntry['event']>(command.opts().quiet ? ['output'] : []);
  const write = insistsOnJson(command) ? note : printText;
  for await (const entry of pawl.logs(runId, { follow: true })) {
    if (entry.event === 'print') {
      hidden.add('started').add('finished');
      display.line(plain(entry.text), write);
    } else if (!hidden.has(entry.event)) display.line(logLine(entry, stderrColors));
  }
  return hidden.has('started');
}

export function reportRecord(command: Command, record: RunRecord): void {
  if (wantsJson(command)) note(verdict(record, stderrColors));
  printResult(command, record, () => recordView(record));
  process.exitCode = exitStatusOfRun(record);
}

async function pollProgress(
  pawl: Follower,
  runId: string,
  display: ProgressDisplay,
  ended: AbortSignal,
  onInbox: (inbox: InboxItem[]) => void,
): Promise<void> {
  while (!ended.aborted) {
    // An outage only leaves the footer as it was; following the log outlasts it.
    const progress = await pawl.progress(runId).catch(() => undefined);
    if (ended.aborted) return;
    if (progress) {
      display.show(progress);
      onInbox(progress.status === 'stopping' ? [] : progress.inbox);
    }
    await sleep(POLL_MS, undefined, { ref: false });
  }
}
