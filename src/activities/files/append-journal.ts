import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { type Project, stateFolder } from '../../project/folder/project.ts';
import { jsonOrNull } from '../value-text.ts';

const pendingSchema = z.object({
  key: z.string(),
  visit: z.string(),
  pid: z.number(),
  offset: z.number(),
  bytes: z.number(),
  /** Left out if it holds a secret. `key` still tells it from any other text. */
  text: z.string().optional(),
});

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

  /** The unfinished appends. An entry that was itself cut short is left out, since its append never began. */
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

  /** The entry keeps only its visit, which tells when it can be pruned. */
  async finish({ key, visit }: PendingAppend): Promise<void> {
    await rename(join(this.#pendingFolder, key), join(this.#doneFolder, key));
    await writeFile(join(this.#doneFolder, key), visit);
  }

  async abandon(key: string): Promise<void> {
    await rm(join(this.#pendingFolder, key), { force: true });
  }
}

/** Forgets the appends made ahead of `before` whose visit will never come again, and tells how many. */
export async function pruneAppends(
  project: Project,
  before: number,
  isOver: (visit: string) => boolean | Promise<boolean>,
): Promise<number> {
  const root = stateFolder(project, 'appends');
  let count = 0;
  for (const path of await readdir(root, { recursive: true })) {
    const entry = join(root, path);
    if (basename(dirname(path)) !== 'done' || (await stat(entry)).mtimeMs >= before) continue;
    const text = await readFile(entry, 'utf8');
    // A crash may have left the whole pending entry, or nothing.
    const visit = pendingSchema.safeParse(jsonOrNull(text)).data?.visit ?? text;
    if (jsonOrNull(visit) === null || !(await isOver(visit))) continue;
    await rm(entry, { force: true });
    count++;
  }
  return count;
}
