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

  /** The same activities, watched. A local one is harmless, and a loop of them might never end, so it is left out. */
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

  /** Resolves with `ended`, or once there has been no step for a while. Tells what is left at first and at each change. */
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

  /** From now on no step reports. A program that pawl itself ends has not failed: it was cut off, as by a crash. */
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
