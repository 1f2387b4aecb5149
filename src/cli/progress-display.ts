import { createLogUpdate } from 'log-update';
import type { RunProgress } from '../client/index.ts';
import { note } from './output.ts';
import { progressFooter } from './views/progress.ts';

/** Lines that scroll on stderr and, on a terminal, a footer that stays below them. */
export class ProgressDisplay {
  readonly live = process.stderr.isTTY === true && process.env.TERM !== 'dumb';
  // The cursor stays visible, since nothing would bring it back after a kill.
  readonly #footer = createLogUpdate(process.stderr, { showCursor: true });
  readonly #since = Date.now();
  #progress?: RunProgress;
  #held?: string[];

  line(text: string): void {
    if (this.#held) return void this.#held.push(text);
    this.#erase();
    note(text);
  }

  /** Takes the footer away when given nothing. */
  show(progress?: RunProgress): void {
    this.#progress = progress;
    this.redraw();
  }

  redraw(): void {
    if (!this.live || this.#held) return;
    if (this.#progress) this.#footer(progressFooter(this.#progress, Date.now() - this.#since));
    else this.#erase();
  }

  /** Gives `work` the terminal to itself. Lines that come meanwhile are printed afterwards. */
  async pauseFor<T>(work: () => Promise<T>): Promise<T> {
    this.#erase();
    const held: string[] = [];
    this.#held = held;
    try {
      return await work();
    } finally {
      this.#held = undefined;
      held.forEach(note);
    }
  }

  #erase(): void {
    if (this.live) this.#footer.clear();
  }
}
