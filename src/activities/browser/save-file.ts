import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { StepError } from '../step-runner.ts';

/** `write` fills a draft beside `path`, which takes its place only when whole. */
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
