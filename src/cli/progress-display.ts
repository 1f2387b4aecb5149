import type { createLogUpdate } from 'log-update';
import type { RunProgress } from '../client/index.ts';
import { note } from './output.ts';
import { progressFooter } from './views/progress.ts';

type Footer = ReturnType<typeof createLogUpdate>;

/** Lines that scroll on stderr and, on a terminal, a footer that stays below them. */
export class ProgressDisplay {
  readonly live: boolean;
  readonly #footer?: Footer;
  readonly #since = Date.now();
  #progress?: RunProgress;
  #held?: (() => void)[];

  static async open(): Promise<ProgressDisplay> {
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return new ProgressDisplay();
    const { createLogUpdate } = await import('log-update');
    // The cursor stays visible, since nothing would bring it back after a kill.
    return new ProgressDisplay(createLogUpdate(process.stderr, { showCursor: true }));
  }

  private constructor(footer?: Footer) {
    this.#footer = footer;
    this.live = footer !== undefined;
  }

  line(text: string, write = note): void {
    if (this.#held) return void this.#held.push(() => write(text));
    this.#footer?.clear();
    write(text);
  }

  /** Shows the run's progress in the footer. Without `progress`, it takes the footer away. */
  show(progress?: RunProgress): void {
    this.#progress = progress;
    this.redraw();
  }

  redraw(): void {
    if (!this.#footer || this.#held) return;
    if (this.#progress) this.#footer(progressFooter(this.#progress, Date.now() - this.#since));
    else this.#footer?.clear();
  }

  /** Gives `work` the terminal to itself. Lines that come meanwhile are printed afterwards. */
  async pauseFor<T>(work: () => Promise<T>): Promise<T> {
    this.#footer?.clear();
    const held: (() => void)[] = [];
    this.#held = held;
    try {
      return await work();
    } finally {
      this.#held = undefined;
      for (const write of held) write();
    }
  }
}
