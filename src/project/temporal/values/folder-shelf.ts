import { existsSync, rmSync, statSync } from 'node:fs';
import { mkdir, open, readdir, readFile, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, PawlError } from '../../../protocol/errors.ts';
import { lostValue, type Shelf, VALUE_NAME } from './shelf.ts';

export function folderShelf(folder: string): Shelf {
  return {
    place: folder,
    async put(name, bytes) {
      const now = new Date();
      try {
        await utimes(join(folder, name), now, now).catch(() => writeDurably(folder, name, bytes));
      } catch (cause) {
        throw new PawlError('environment', `Cannot store a large value in ${folder}: ${messageOf(cause)}`, { cause });
      }
    },
    get: (name) =>
      readFile(join(folder, name)).catch((cause: NodeJS.ErrnoException) => {
        const hint = 'Workers and clients on several machines need one PAWL_VALUES_DIR or PAWL_VALUES_BUCKET.';
        const message = `Cannot read a stored value: ${messageOf(cause)}. ${hint}`;
        throw cause.code === 'ENOENT' ? lostValue(message, cause) : new PawlError('environment', message, { cause });
      }),
    async *list() {
      for (const name of existsSync(folder) ? await readdir(folder) : []) {
        const file = join(folder, name);
        const changedAt = () => statSync(file, { throwIfNoEntry: false })?.mtimeMs;
        const storedAt = VALUE_NAME.test(name) ? changedAt() : undefined;
        if (storedAt === undefined) continue;
        const remove = async () => {
          if (changedAt() === storedAt) rmSync(file, { force: true });
        };
        yield { name, storedAt, read: () => readFile(file), remove };
      }
    },
    enrol: (namespaceId) => enrolIn(join(folder, 'users'), namespaceId),
  };
}

/** Adds a name to a list that is kept as a folder of empty files, and yields the list. */
export async function enrolIn(list: string, name: string): Promise<string[]> {
  await mkdir(list, { recursive: true, mode: 0o700 });
  await writeFile(join(list, name), '');
  return (await readdir(list)).filter((each) => !each.startsWith('.'));
}

/** History will refer to the file, so both its bytes and its name must survive a power cut. */
async function writeDurably(folder: string, name: string, bytes: Buffer): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFileAtomic(join(folder, name), bytes);
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}
