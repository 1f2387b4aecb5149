import type { Page } from 'playwright-core';
import type { Target } from '../../formats/native/schema/evaluated.ts';
import { formatDuration } from '../../plan/duration.ts';
import type { Matches } from '../../project/chrome/in-page.ts';
import { poll, untilAborted } from '../../project/system/poll.ts';
import { LONGEST_TIMER_MS, type StepContext } from '../step-runner.ts';
import { frontOf, type OwnTab } from './own-tab.ts';
import type { FieldState, Filled } from './read-field.ts';
import type { Screen } from './read-rows.ts';

/** An action is cut off this long after its deadline, so that its own wait, with a better message, fails first. */
const OVERRUN_MS = 3000;

/** An action while it runs: the page that it works on, and its deadline. */
export class RunningAction {
  readonly tab: OwnTab;
  readonly context: StepContext;
  /** What the run's record should say, though the action succeeds. */
  readonly warnings: string[] = [];
  /** An action calls this as it changes the page by other means than the mouse and the keyboard. */
  onInput = () => {};
  /** The step's account of the fields that it fills. */
  fields?: {
    readonly hasUsed: boolean;
    add(filled: Filled): void;
    noteEntry(field: FieldState, text: string): void;
    hasSent(filled: Filled): boolean;
  };
  /** Hears of what the action's targets match. */
  targets?: {
    found(target: Target, matches: Matches): Promise<void>;
    /** The first screen of an `extract`. */
    rows(screen: Screen): Promise<void>;
    /** That screen has no "next" control. */
    noMore(): Promise<void>;
  };
  readonly #timeoutMs: number;
  readonly #ended = new AbortController();
  #deadline = 0;
  #watchdog?: NodeJS.Timeout;
  /** Aborts when the action is over, for whatever reason. */
  readonly signal = this.#ended.signal;

  /** Rejects at the deadline, on abort or when the link is lost, whether or not `work` notices. */
  static async run<T>(
    tab: OwnTab,
    context: StepContext,
    timeoutMs: number,
    work: (running: RunningAction) => Promise<T>,
  ) {
    const running = new RunningAction(tab, context, timeoutMs);
    try {
      for (const outer of [context.signal, tab.link.closed]) {
        outer.throwIfAborted();
        outer.addEventListener('abort', () => running.end(outer.reason), { signal: running.signal });
      }
      running.renew();
      return await untilAborted(work(running), running.signal);
    } catch (error) {
      // Playwright names only the time that was left for its own part.
      if (error instanceof Error && error.name === 'TimeoutError' && !running.signal.aborted) {
        error.message = error.message.replace(/Timeout \d+ms exceeded/, `Timed out after ${running.allowed}`);
      }
      throw error;
    } finally {
      running.end(new Error('The action is over.'));
    }
  }

  private constructor(tab: OwnTab, context: StepContext, timeoutMs: number) {
    this.tab = tab;
    this.context = context;
    this.#timeoutMs = timeoutMs;
  }

  get page(): Page {
    return frontOf(this.tab).page;
  }

  /** The options for a Playwright call that waits: this action's signal, and the time that it has left. */
  get limits() {
    return { signal: this.signal, timeout: Math.max(1, Math.ceil(this.#deadline - performance.now())) };
  }

  /** The time allowed, in words. */
  get allowed(): string {
    return formatDuration(this.#timeoutMs);
  }

  /** Starts the allowed time afresh, for an action that works in rounds. */
  renew(): void {
    this.signal.throwIfAborted();
    this.#deadline = performance.now() + this.#timeoutMs;
    clearTimeout(this.#watchdog);
    const overrun = () => this.end(new Error(`It did not finish within ${this.allowed}.`));
    this.#watchdog = setTimeout(overrun, Math.min(this.#timeoutMs + OVERRUN_MS, LONGEST_TIMER_MS));
  }

  /** Does work that has a time limit of its own, and then starts the allowed time afresh. */
  async apart<T>(work: () => Promise<T>): Promise<T> {
    clearTimeout(this.#watchdog);
    const result = await work();
    this.renew();
    return result;
  }

  /** Asks again and again, and yields the first answer, or undefined at the deadline. */
  poll<T>(ask: () => Promise<T | undefined | false> | T | undefined | false): Promise<T | undefined> {
    return poll(ask, this.limits.timeout, this.signal);
  }

  end(reason: Error): void {
    clearTimeout(this.#watchdog);
    this.#ended.abort(reason);
  }
}
