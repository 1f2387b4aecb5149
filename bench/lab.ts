import { BenchProject } from './project.ts';

interface Closable {
  close(): unknown;
}

/** Owns all that one measure starts, so that the next has the machine to itself. */
export class Lab {
  readonly #owned: Closable[] = [];

  constructor(private readonly quick: boolean) {}

  /** The first size, or under `--quick` the second. */
  size(full: number, quick: number): number {
    return this.quick ? quick : full;
  }

  /** For `alternate`. */
  rounds(rounds: number, warmUp = 2) {
    return { warmUp: this.size(warmUp, 1), rounds: this.size(rounds, 2) };
  }

  own<Thing extends Closable>(thing: Thing): Thing {
    this.#owned.push(thing);
    return thing;
  }

  project(): BenchProject {
    return this.own(new BenchProject());
  }

  note(text: string): void {
    console.error(`  ${text}`);
  }

  async close(): Promise<void> {
    for (const thing of this.#owned.splice(0).reverse()) {
      try {
        await thing.close();
      } catch (error) {
        this.note(`Could not clean up: ${error}`);
      }
    }
  }
}
