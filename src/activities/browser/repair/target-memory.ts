import { join } from 'node:path';
import { z } from 'zod';
import { memoryFile } from '../../../project/chrome/memory-file.ts';
import type { Remembered } from '../../../project/chrome/page-reader/fingerprint.ts';
import type { FieldShape, ListShape } from '../../../project/chrome/page-reader/list-shape.ts';
import type { Project } from '../../../project/folder/project.ts';
import type { RepairRules } from '../../../protocol/repair.ts';
import { fingerprint } from '../../value-text.ts';

/** Raise this when fingerprints change their shape. What was remembered is then learnt anew. */
const VERSION = 1;
/** A target whose value comes from the config may have many. */
const MOST_KEPT = 100;
/** A loop over a thousand rows need not look at the same form a thousand times. */
const FRESH_MS = 10 * 60_000;

/** What one target matched. */
export interface Match {
  element?: Remembered;
  list?: ListShape;
  field?: FieldShape;
  /** For a commit: the other wordings of its element that a person has accepted. */
  wordings?: string[];
}

const schema = z.object({
  version: z.literal(VERSION),
  matches: z.record(z.string(), z.looseObject({ at: z.number() })),
});

/** What the targets of one step matched when it last succeeded, in a file of the state folder. */
export class TargetMemory {
  readonly #file;
  readonly #known: Record<string, Match & { at: number }>;
  readonly #noted = new Map<string, Match>();

  constructor(project: Project, platform: string, { file, name }: Pick<RepairRules, 'file' | 'name'>) {
    const path = join(project.stateDir, 'browser', 'targets', `${fingerprint([platform, file, name], 24)}.json`);
    this.#file = memoryFile(path, schema);
    this.#known = this.#file.read()?.matches ?? {};
  }

  recall(key: string): Match {
    return this.#known[key] ?? {};
  }

  isDue(key: string): boolean {
    return !this.#noted.has(key) && Math.abs(Date.now() - (this.#known[key]?.at ?? 0)) > FRESH_MS;
  }

  note(key: string, match: Match): void {
    this.#noted.set(key, match);
  }

  save(): void {
    if (this.#noted.size === 0) return;
    const noted = [...this.#noted].map(([key, match]) => [key, { ...match, at: Date.now() }] as const);
    const others = Object.entries(this.#known).filter(([key]) => !this.#noted.has(key));
    this.#file.write({ version: VERSION, matches: Object.fromEntries([...others, ...noted].slice(-MOST_KEPT)) });
  }
}
