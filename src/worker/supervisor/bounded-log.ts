import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

const MAX_BYTES = 2 * 1024 * 1024;

/** Appends to a log that keeps one older part, `<file>.1`. Never throws, and never revives a deleted state folder. */
export function appendLog(file: string, text: string): void {
  try {
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (size === undefined && !statSync(dirname(file), { throwIfNoEntry: false })) mkdirSync(dirname(file));
    if (size !== undefined && size > MAX_BYTES) renameSync(file, `${file}.1`);
    appendFileSync(file, text);
  } catch {
    // A full disk must not end the one process that can report it.
  }
}
