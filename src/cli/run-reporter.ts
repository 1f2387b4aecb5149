import type { Pawl, RunOutcome } from '../client/index.ts';
import type { ProgressDisplay } from './progress-display.ts';
import { stderrColors as c, oneLine } from './text.ts';
import { logLine } from './views/progress.ts';
import { tinted } from './views/words.ts';

/** Shows the logs and outcomes of the runs that a daemon or a batch starts. */
export class RunReporter {
  readonly #pawl: Pawl;
  readonly #display: ProgressDisplay;
  readonly #following = new Map<string, Promise<void>>();

  constructor(pawl: Pawl, display: ProgressDisplay) {
    this.#pawl = pawl;
    this.#display = display;
  }

  /** Resolves when the run has ended. Asking again shows nothing twice. */
  follow(id: string, runId: string): Promise<void> {
    // A log that cannot be read is no reason to stop watching the runs.
    const shown = this.#following.get(runId) ?? this.#showLog(id, runId).catch(() => {});
    this.#following.set(runId, shown);
    return shown;
  }

  async conclude(id: string, title: string, outcome: RunOutcome): Promise<void> {
    const { runId, status, stepsCompleted, stepsTotal, skipped, error } = outcome;
    if (runId) {
      await this.follow(id, runId);
      this.#following.delete(runId);
    }
    const detail = oneLine(skipped ?? `${stepsCompleted}/${stepsTotal} steps`);
    this.#display.line(`${c.bold(oneLine(title))}: ${tinted(status, c)} (${detail}) ${oneLine(error ?? '')}`.trimEnd());
  }

  async #showLog(id: string, runId: string): Promise<void> {
    for await (const entry of this.#pawl.logs(runId, { follow: true })) {
      this.#display.line(`${c.dim(`[${oneLine(id)}]`)} ${logLine(entry, c)}`);
    }
  }
}
