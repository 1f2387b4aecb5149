import { EventEmitter, once } from 'node:events';
import { Context } from '@temporalio/activity';
import type { RunningStep } from '../project/supervisor/messages.ts';
import type { StepRequest, StepRun } from '../protocol/activity-types.ts';

type Activity = (first: never, ...rest: never[]) => Promise<unknown>;

/** How long a worker that has no step left may take to hand in its last results. */
const LAST_WORDS_MS = 10_000;

/** The steps that a worker is carrying out, so that it can finish them before it ends. */
export class RunningSteps {
  readonly #steps = new Set<RunningStep>();
  readonly #events = new EventEmitter();
  #muted = false;
  /** Whether any step so far had a platform, and so may have left a browser attached. */
  hasServedPlatform = false;

  get current(): RunningStep[] {
    return [...this.#steps];
  }

  /** Wraps activities so that they are counted. Local ones are not: they are harmless, and may loop for ever. */
  watch(activities: Record<string, Activity>, platform?: string): Record<string, Activity> {
    const watched = Object.entries(activities).map(([name, activity]): [string, Activity] => [
      name,
      (first, ...rest) => {
        const work = () => activity(first, ...rest);
        return Context.current().info.isLocal ? work() : this.#during(describe(first, platform), work);
      },
    ]);
    return Object.fromEntries(watched);
  }

  /** Waits for `ended`, or until no step has run for a while. `onChange` hears which steps are left, now and later. */
  async finish(ended: Promise<void>, onChange: (left: RunningStep[]) => void): Promise<void> {
    const over = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const tell = () => {
      clearTimeout(timer);
      if (this.#steps.size === 0) timer = setTimeout(() => over.abort(), LAST_WORDS_MS);
      onChange(this.current);
    };
    this.#events.on('change', tell);
    tell();
    await Promise.race([ended, once(over.signal, 'abort')]);
    this.#events.off('change', tell);
    clearTimeout(timer);
  }

  /** Withholds every step's result from now on, so that a step which pawl kills counts as cut off and not as failed. */
  mute(): void {
    this.#muted = true;
  }

  async #during(step: RunningStep, work: () => Promise<unknown>): Promise<unknown> {
    this.#steps.add(step);
    if (step.platform) this.hasServedPlatform = true;
    this.#events.emit('change');
    try {
      if (!this.#muted) return await work();
    } finally {
      if (this.#muted) await new Promise(() => {});
      this.#steps.delete(step);
      this.#events.emit('change');
    }
  }
}

function describe(argument: StepRequest | StepRun, platform: string | undefined): RunningStep {
  if ('run' in argument) return { runId: argument.run.runId, step: argument.label, platform };
  return { runId: argument.runId, step: 'closing its tab', platform };
}
