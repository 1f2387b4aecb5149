import { createReadStream, statSync } from 'node:fs';

const NEWLINE = 0x0a;
const FILES_KEPT = 20;

/** Gathers what it needs of a file's lines. */
export interface LineReader {
  /** @param offset Where the line begins, and `length` how long it is, in bytes. */
  take(line: string, offset: number, length: number): void;
}

interface Progress<Reader> {
  reader: Reader;
  read: number;
  reading: Promise<unknown>;
}

/**
 * Makes a function that yields a reader which has taken all of a file's whole lines. It keeps the readers of recent
 * files and reads only what was added, so a page of a long run costs no more than of a short.
 */
export function followingFiles<Reader extends LineReader>(create: () => Reader): (file: string) => Promise<Reader> {
  const recent = new Map<string, Progress<Reader>>();

  async function catchUp(file: string, progress: Progress<Reader>): Promise<void> {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size < progress.read) Object.assign(progress, { reader: create(), read: 0 });
    if (size === progress.read) return;
    let bytes = Buffer.alloc(0);
    for await (const chunk of createReadStream(file, { start: progress.read })) {
      bytes = Buffer.concat([bytes, chunk]);
      for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE)) {
        progress.reader.take(bytes.toString('utf8', 0, end), progress.read, end);
        progress.read += end + 1;
        bytes = bytes.subarray(end + 1);
      }
    }
  }

  return async (file) => {
    const progress = recent.get(file) ?? { reader: create(), read: 0, reading: Promise.resolve() };
    recent.delete(file);
    recent.set(file, progress);
    for (const oldest of [...recent.keys()].slice(0, -FILES_KEPT)) recent.delete(oldest);
    const next = () => catchUp(file, progress);
    progress.reading = progress.reading.then(next, next);
    await progress.reading;
    return progress.reader;
  };
}
