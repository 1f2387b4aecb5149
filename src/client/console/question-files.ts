import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { PawlError } from '../../protocol/errors.ts';
import { isPlainFileName } from '../../protocol/question-files.ts';
import type { InboxItem } from '../../protocol/run.ts';
import type { Value } from '../../protocol/value.ts';
import type { Pawl } from '../pawl.ts';

/** A file that came with an answer from the page. */
export interface SentFile {
  name: string;
  base64: string;
  slot?: string;
}

/** A file that a question shows. Its path comes from the run, never from the caller. */
export async function readShownFile({ files }: InboxItem, index: number) {
  const path = files?.shown[index]?.path;
  const body = path === undefined ? undefined : await readFile(path).catch(() => undefined);
  if (!path || !body) throw new PawlError('not-found', 'That file is not on this machine.');
  return { name: basename(path), body };
}

/** `Pawl.answer` takes files by their path, so those that the page sent are first written to a scratch folder. */
export async function answerWithFiles(pawl: Pawl, item: InboxItem, value: Value, sent: SentFile[]) {
  const unfit = sent.find(({ name }) => !isPlainFileName(name));
  if (unfit) throw new PawlError('usage', `Item ${item.id} still waits: "${unfit.name}" is not a plain file name.`);
  const scratch = await mkdtemp(join(tmpdir(), 'pawl-answer-'));
  try {
    const files = [];
    for (const [index, { name, base64, slot }] of sent.entries()) {
      const folder = join(scratch, String(index));
      await mkdir(folder);
      await writeFile(join(folder, name), base64, 'base64');
      files.push({ path: join(folder, name), name: slot });
    }
    return await pawl.answer(item, value, { files });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
