import { statSync } from 'node:fs';
import { appendFile, type FileHandle, mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isAlive } from '../../project/system/is-alive.ts';
import { followLinks } from '../guarded-path.ts';
import { Locks } from '../locks.ts';
import type { StepContext } from '../step-runner.ts';
import { AppendJournal, hashOf, type PendingAppend } from './append-journal.ts';

const NEWLINE = 0x0a;
/** An editor may leave a byte order mark and a few line breaks in an empty file. */
const BLANK_BYTES = 64;

const files = new Locks();

export interface Addition {
  text: string;
  /** For a file of lines: what an empty one begins with, and what ends a last line that was left open. */
  lines?: { header: string; newline: string };
}

/**
 * Appends a text, unless this visit to the step already has.
 * @param compose Has the file to itself, and must yield the same text at every attempt.
 */
export async function appendOnce(path: string, compose: () => Promise<Addition>, context: StepContext): Promise<void> {
  // A device or a pipe cannot be read back, so nothing can be promised for it.
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) return appendFile(path, (await compose()).text);

  const target = followLinks(path);
  await files.hold(target, async () => appendInTurn(target, await compose(), context));
}

async function appendInTurn(path: string, { text, lines }: Addition, context: StepContext): Promise<void> {
  context.signal.throwIfAborted();
  await mkdir(dirname(path), { recursive: true });
  const journal = new AppendJournal(context.project, path);
  const key = hashOf(context.visit, path, text);
  const file = await open(path, 'a+');
  try {
    // What a crash left open is settled before the file grows, while its end still shows what happened.
    for (const pending of await journal.pending()) {
      if (pending.key !== key && isAnotherLiveProcess(pending.pid)) continue;
      const meant = pending.key === key ? text : (pending.text ?? (await findByKey(file, path, pending)));
      const isIn = meant !== undefined && (await recover(file, pending.offset, meant));
      await (isIn ? journal.finish(pending) : journal.abandon(pending.key));
    }
    if (journal.isDone(key) && (await readFrom(file, 0)).includes(text)) {
      context.log(`${path} already has this text from an earlier attempt.`);
      return;
    }

    if (lines) await startLine(file, lines);
    const place = { offset: (await file.stat()).size, bytes: Buffer.byteLength(text) };
    const append = {
      key,
      visit: context.visit,
      pid: process.pid,
      ...place,
      ...(context.mask(text) === text && { text }),
    };
    await journal.begin(append);
    await appendWhole(file, Buffer.from(text));
    await journal.finish(append);
  } finally {
    await file.close();
  }
}

/** The file itself shows whether this is needed, so it takes no entry in the journal. */
async function startLine(file: FileHandle, { header, newline }: Required<Addition>['lines']): Promise<void> {
  const { size } = await file.stat();
  const end = (await readFrom(file, Math.max(0, size - BLANK_BYTES))).toString();
  if (size <= BLANK_BYTES && end.trim() === '')
    await appendWhole(file, Buffer.from(size > 0 ? header.trimStart() : header));
  else if (!/[\r\n]$/.test(end)) await appendWhole(file, Buffer.from(newline));
}

/** The text of an append that the journal could not keep, if all of it reached the file. */
async function findByKey(file: FileHandle, path: string, { key, visit, offset, bytes }: PendingAppend) {
  const found = await readFrom(file, offset);
  for (let at = 0; at + bytes <= found.length; at = found.indexOf(NEWLINE, at) + 1 || Number.POSITIVE_INFINITY) {
    const text = found.toString('utf8', at, at + bytes);
    if (hashOf(visit, path, text) === key) return text;
  }
  return undefined;
}

/** Whether the append is in the file. One that was cut short is completed. */
async function recover(file: FileHandle, offset: number, text: string): Promise<boolean> {
  const wanted = Buffer.from(text);
  const found = await readFrom(file, offset);
  // Another program may have got its own lines in first.
  for (let at = found.indexOf(wanted); at !== -1; at = found.indexOf(wanted, at + 1)) {
    if (at === 0 || found[at - 1] === NEWLINE) return true;
  }
  if (found.length === 0 || !found.equals(wanted.subarray(0, found.length))) return false;
  await appendWhole(file, wanted.subarray(found.length));
  return true;
}

/** One system call as a rule, so that nobody's append lands in the middle. A part that fills the disk is taken back. */
async function appendWhole(file: FileHandle, bytes: Buffer): Promise<void> {
  const { size } = await file.stat();
  let written = 0;
  try {
    while (written < bytes.length) written += (await file.write(bytes, written)).bytesWritten;
  } catch (error) {
    if ((await file.stat()).size === size + written) await file.truncate(size);
    throw error;
  }
  await file.datasync();
}

async function readFrom(file: FileHandle, offset: number): Promise<Buffer> {
  const length = Math.max(0, (await file.stat()).size - offset);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, offset);
  return buffer.subarray(0, bytesRead);
}

const isAnotherLiveProcess = (pid: number) => pid !== process.pid && isAlive(pid);
