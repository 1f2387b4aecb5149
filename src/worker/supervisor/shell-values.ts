import { isOfMachine, variablesIn } from '../../project/folder/variable-kinds.ts';

const VALUES_PER_NAME = 16;
const MAX_NAMES = 5000;

/** The values that commands have had of late. A run takes one only if it fits the run's seal. */
export class ShellValues {
  /** Names and values are both in the order of last use; the latest value comes first. */
  readonly #values = new Map<string, string[]>();

  add(env: NodeJS.ProcessEnv): void {
    for (const [name, value] of Object.entries(variablesIn(env, (name) => !isOfMachine(name)))) {
      const others = this.#values.get(name)?.filter((other) => other !== value) ?? [];
      this.#values.delete(name);
      this.#values.set(name, [value, ...others].slice(0, VALUES_PER_NAME));
    }
    for (const oldest of this.#values.keys()) {
      if (this.#values.size <= MAX_NAMES) break;
      this.#values.delete(oldest);
    }
  }

  of(names: string[]): Record<string, string[]> {
    return Object.fromEntries(names.map((name) => [name, this.#values.get(name) ?? []]));
  }
}
