import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { open, readdir, readFile, rename, rm, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type Project, stateFolder } from '../../project/project.ts';
import { jsonOrNull } from '../value-text.ts';

const pendingSchema = z.object({ key: z.string(), pid: z.number(), offset: z.number(), text: z.string() });

/** An append that was about to be made at `offset`. After a crash, none, some or all of it is in the file. */
export type PendingAppend = z.output<typeof pendingSchema>;

export const hashOf = (...parts: string[]) => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

/** The appends to one file. Each is an entry in `pending/`, which one rename moves to `done/`. */
export class AppendJournal {
  readonly #pendingFolder: string;
  readonly #doneFolder: string;

  constructor(project: Project, file: string) {
    this.#pendingFolder = stateFolder(project, 'appends', hashOf(file), 'pending');
    this.#doneFolder = stateFolder(project, 'appends', hashOf(file), 'done');
  }

  isDone(key: string): boolean {
    return existsSync(join(this.#doneFolder, key));
  }

  /** An entry that was itself cut short is left out, since its append never began. */
  async pending(): Promise<PendingAppend[]> {
    const keys = await readdir(this.#pendingFolder);
    const texts = await Promise.all(
      keys.map((key) => readFile(join(this.#pendingFolder, key), 'utf8').catch(() => '')),
    );
    return texts.flatMap((text) => pendingSchema.safeParse(jsonOrNull(text)).data ?? []);
  }

  /** Resolves once the entry would outlast a power cut. */
  async begin(append: PendingAppend): Promise<void> {
    const entry = await open(join(this.#pendingFolder, append.key), 'w', 0o600);
    try {
      await entry.writeFile(JSON.stringify(append));
      await entry.sync();
    } finally {
      await entry.close();
    }
    const folder = await open(this.#pendingFolder);
    await folder.sync().finally(() => folder.close());
  }

  async finish(key: string): Promise<void> {
    await rename(join(this.#pendingFolder, key), join(this.#doneFolder, key));
    await truncate(join(this.#doneFolder, key));
  }

  async abandon(key: string): Promise<void> {
    await rm(join(this.#pendingFolder, key), { force: true });
  }
}
