import { copyFile, mkdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import mime from 'mime';
import { listed, quote } from '../../formats/wording.ts';
import { statOf } from '../../project/system/stat-of.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import { type AnswerFile, isPlainFileName, type Upload } from '../../protocol/question-files.ts';
import type { InboxItem } from '../../protocol/run.ts';

type Sized = Required<AnswerFile> & { size?: number };

/**
 * Puts the files of an answer where the question wants them.
 *
 * @throws PawlError `usage`, and stores nothing, unless they are what it asks for.
 */
export async function storeAnswerFiles({ id, files: wanted }: InboxItem, given: AnswerFile[]): Promise<void> {
  const upload = wanted?.upload;
  if (!upload) throw new PawlError('usage', `Item ${id} takes no files. Answer it without them.`);
  const onlySlot = upload.slots?.length === 1 ? upload.slots[0]?.name : undefined;
  const files = given.map(({ path, name = onlySlot ?? basename(path) }) => {
    const stats = statOf(path);
    return { path, name, size: stats?.isFile() ? stats.size : undefined };
  });
  const faults = [...faultsIn(files, upload)];
  if (faults.length > 0) throw new PawlError('usage', `Item ${id} still waits: ${faults.join('; ')}.`);
  try {
    // An earlier answer may have stored its files and then failed.
    await rm(upload.folder, { recursive: true, force: true });
    await mkdir(upload.folder, { recursive: true });
    for (const { path, name } of files) await copyFile(path, join(upload.folder, name));
  } catch (cause) {
    throw new PawlError('environment', `Item ${id} still waits: its files cannot be stored. ${messageOf(cause)}`, {
      cause,
    });
  }
}

function* faultsIn(files: Sized[], { slots, types = [], maxCount, maxBytes, maxTotalBytes }: Upload): Iterable<string> {
  const names = files.map(({ name }) => name);
  for (const { name } of slots ?? []) {
    if (!names.includes(name)) yield `it needs the file ${quote(name)}, as in --file ${name}=PATH`;
  }
  for (const [index, { path, name, size }] of files.entries()) {
    const slot = slots?.find((each) => each.name === name);
    const allowed = slot?.types ?? types;
    if (size === undefined) yield `there is no file ${path}`;
    else if (!isPlainFileName(name)) yield `${quote(name)} is not a plain file name`;
    else if (names.indexOf(name) < index) yield `two files are called ${quote(name)}`;
    else if (slots && !slot) yield `it has no slot ${quote(name)}`;
    else if (!isOfType(path, allowed)) yield `${basename(path)} is not of the type ${listed(allowed, 'or')}`;
    else if (size > (maxBytes ?? size)) yield `${basename(path)} is larger than ${maxBytes} bytes`;
  }
  const total = files.reduce((sum, { size = 0 }) => sum + size, 0);
  if (files.length > (maxCount ?? files.length)) yield `it takes at most ${maxCount} files`;
  if (total > (maxTotalBytes ?? total)) yield `the files together are larger than ${maxTotalBytes} bytes`;
}

/** A file's type is judged by its extension. */
function isOfType(path: string, allowed: string[]): boolean {
  const type = mime.getType(path) ?? 'application/octet-stream';
  const spellings = [type, type.replace(/\/.*/, '/*'), '*/*'];
  return allowed.length === 0 || allowed.some((each) => spellings.includes(each.toLowerCase()));
}
