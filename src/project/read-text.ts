import { readFileSync } from 'node:fs';

/** A file that a person saved: UTF-8, or UTF-16 if its byte order mark says so. The mark is dropped. */
export function readText(file: string): string {
  const bytes = readFileSync(file);
  const mark = bytes.toString('hex', 0, 2);
  return new TextDecoder(mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8').decode(bytes);
}
