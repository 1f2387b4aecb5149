import { isOfMachine, variablesIn } from '../../project/folder/variable-kinds.ts';
import type { Launch } from '../../project/supervisor/messages.ts';

const MAX_RUNS = 10_000;
const MAX_CHARS = 32 * 1024 * 1024;

/** Remembers the shell that started each run. When the store is full, the least recently used run is dropped. */
export class LaunchStore {
  /** The launches as JSON, which is compact, in the order of last use. */
  readonly #launches = new Map<string, string>();
  #chars = 0;

  put(runId: string, launch: Launch): void {
    this.#store(runId, JSON.stringify(launch));
    for (const oldest of this.#launches.keys()) {
      if (this.#launches.size <= MAX_RUNS && this.#chars <= MAX_CHARS) break;
      this.#drop(oldest);
    }
  }

  get(runId: string): Launch | undefined {
    const json = this.#launches.get(runId);
    if (json === undefined) return undefined;
    this.#store(runId, json);
    return JSON.parse(json);
  }

  #store(runId: string, json: string): void {
    this.#drop(runId);
    this.#launches.set(runId, json);
    this.#chars += json.length;
  }

  #drop(runId: string): void {
    this.#chars -= this.#launches.get(runId)?.length ?? 0;
    this.#launches.delete(runId);
  }
}

const VALUES_PER_NAME = 16;
const MAX_NAMES = 5000;

/** Remembers the values that variables had in recent commands, for `unseal` to recover a run's own from. */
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
