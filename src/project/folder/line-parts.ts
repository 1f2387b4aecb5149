import { appendFileSync, createReadStream, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { orUndefined } from '../../protocol/errors.ts';

/*
 * A file of lines that keeps its start and its end. Once it is full, lines go to `FILE.1`, then to `FILE.2` and so on,
 * and only the last two of those stay. No part is ever rewritten, so a reader can keep its place.
 */

const NEWLINE = 0x0a;
const LATER_PARTS_KEPT = 2;

export interface Bookmark {
  part: number;
  /** In bytes. */
  offset: number;
}

export interface Line extends Bookmark {
  text: string;
  /** In bytes. */
  length: number;
}

export const partFile = (file: string, part: number) => (part === 0 ? file : `${file}.${part}`);

const sizeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** The numbers of the parts that are there, in order. */
export function partsOf(file: string): number[] {
  const prefix = `${basename(file)}.`;
  const names = orUndefined(() => readdirSync(dirname(file))) ?? [];
  const later = names.filter((name) => name.startsWith(prefix)).map((name) => Number(name.slice(prefix.length)));
  return [0, ...later.filter(Number.isInteger).sort((a, b) => a - b)];
}

export function appendToParts(file: string, lines: string, partBytes: number): void {
  if (sizeOf(file) < partBytes) return void appendFileSync(file, lines);
  const parts = partsOf(file);
  const last = parts.at(-1) ?? 0;
  const part = sizeOf(partFile(file, last)) < partBytes ? last : last + 1;
  appendFileSync(partFile(file, part), lines);
  for (const old of parts) if (old > 0 && old <= part - LATER_PARTS_KEPT) rmSync(partFile(file, old), { force: true });
}

/** Yields the whole lines from `place` on, in batches, and moves `place` past them. `gap` stands for lines that are gone. */
export async function* linesFrom(file: string, place: Bookmark): AsyncGenerator<Line[] | 'gap'> {
  const parts = partsOf(file).filter((part) => part >= place.part);
  for (const part of parts) {
    if (part > place.part + 1 || (part > place.part && part === parts[0])) yield 'gap';
    if (part > place.part) Object.assign(place, { part, offset: 0 });
    if (sizeOf(partFile(file, part)) <= place.offset) continue;
    let bytes = Buffer.alloc(0);
    try {
      for await (const chunk of createReadStream(partFile(file, part), { start: place.offset })) {
        bytes = Buffer.concat([bytes, chunk]);
        const lines: Line[] = [];
        for (let length = bytes.indexOf(NEWLINE); length >= 0; length = bytes.indexOf(NEWLINE)) {
          lines.push({ ...place, length, text: bytes.toString('utf8', 0, length) });
          place.offset += length + 1;
          bytes = bytes.subarray(length + 1);
        }
        yield lines;
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      yield 'gap';
    }
  }
}

/** Whether a part that was read up to `place` has since been deleted or cut short. */
export function hasLost(file: string, read: Set<number>, place: Bookmark): boolean {
  const parts = partsOf(file);
  return [...read].some((part) => !parts.includes(part)) || sizeOf(partFile(file, place.part)) < place.offset;
}
