import { randomUUID } from 'node:crypto';
import { constants, statSync } from 'node:fs';
import { access, mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { followLinks } from '../guarded-path.ts';
import { StepError } from '../step-runner.ts';

/** Readers see the old file or the whole new one, never a part. Makes folders, and keeps links and the file's mode. */
export async function replaceFile(path: string, content: string | AsyncIterable<Uint8Array>): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  // A rename would put a plain file in the place of a device such as /dev/null.
  if (existing && !existing.isFile()) return writeFile(path, content);
  // A rename would also get round a file's write protection.
  if (existing) await access(path, constants.W_OK);

  await saveFile(followLinks(path), async (draft) => {
    const file = await open(draft, 'wx');
    try {
      if (existing) await file.chmod(existing.mode);
      await writeFile(file, content);
      await file.datasync();
    } finally {
      await file.close();
    }
  });
}

/** Throws what `replaceFile` would, as far as that can be told without changing anything. */
export async function checkReplaceable(path: string): Promise<void> {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw Object.assign(new Error('It is a folder.'), { code: 'EISDIR' });
  }
  let nearest = path;
  while (!statSync(nearest, { throwIfNoEntry: false })) nearest = dirname(nearest);
  await access(nearest, constants.W_OK);
}

/**
 * `write` fills a draft beside `path`, which takes its place only when whole. This is for users' files. pawl's own go
 * through `write-file-atomic`, which takes no stream, and fails on a long file name because it adds to that name.
 */
export async function saveFile(path: string, write: (draft: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${randomUUID()}.part`);
  try {
    await write(draft);
    await rename(draft, path).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EISDIR') throw error;
      throw new StepError(`${path} is a folder. Give the file's name too.`, { code: 'permanent' });
    });
  } finally {
    await rm(draft, { force: true });
  }
}
