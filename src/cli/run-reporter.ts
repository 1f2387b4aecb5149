import type { Pawl, RunOutcome } from '../client/index.ts';
import type { ProgressDisplay } from './progress-display.ts';
import { stderrColors as c, oneLine } from './text.ts';
import { logLine } from './views/progress.ts';
import { tinted } from './views/words.ts';

/** Shows the logs and outcomes of the runs that a daemon or a batch starts. */
export class RunReporter {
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
