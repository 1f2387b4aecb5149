import { isAbsolute, relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
import type { WorkflowStatus } from '../client/index.ts';
import { clip } from '../protocol/clip.ts';

export type Colors = ReturnType<typeof picocolors.createColors>;

const colorsFor = (stream: NodeJS.WriteStream): Colors => picocolors.createColors(!!stream.isTTY && stream.hasColors());

/** The colours of results. Colour is off unless the stream is a terminal, and with `NO_COLOR`. */
export const colors = colorsFor(process.stdout);
/** The colours of progress and errors. */
export const stderrColors = colorsFor(process.stderr);

/** Control characters but newline and tab, and the marks that reorder text. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a run, a page or a file, without anything that a terminal would obey. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(UNPRINTABLE, '');
}

const GAP = '  ';
const MIN_LAST_COLUMN = 12;

/** Rows as aligned columns. Cells may be coloured; foreign text in them must have gone through `plain`. */
export function table(rows: string[][], header?: string[]): string {
  const all = header ? [header.map((title) => colors.dim(title)), ...rows] : rows;
  const widthOf = (cell = '') => [...stripVTControlCharacters(cell)].length;
  const widths: number[] = [];
  for (const row of all) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  const pad = (cell: string, column: number) => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  // The last column gives way on a narrow terminal.
  const others = widths.slice(0, -1).reduce((sum, width) => sum + width + GAP.length, 0);
  const room = Math.max(MIN_LAST_COLUMN, (process.stdout.columns || Number.POSITIVE_INFINITY) - others);
  const fit = (cell: string, column: number) =>
    column === widths.length - 1 && widthOf(cell) > room ? oneLine(cell, room) : pad(cell, column);
  return all.map((row) => row.map(fit).join(GAP).trimEnd()).join('\n');
}

/** Like `plain`, but on one line and at most `max` characters long. */
export function oneLine(text: string, max = Number.POSITIVE_INFINITY): string {
  return clip(plain(text), max);
}

export function indent(text: string, prefix = '  '): string {
  return text.replace(/^/gm, prefix);
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

/** A duration in the largest unit that fits, such as "3h". */
export function roughly(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ['s', 1000];
  return `${Math.max(0, Math.floor(ms / size))}${unit}`;
}

export const ago = (time: string) => `${roughly(Date.now() - Date.parse(time))} ago`;

export function took({ startedAt, finishedAt }: { startedAt: string; finishedAt: string }): string {
  const ms = Date.parse(finishedAt) - Date.parse(startedAt);
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)}s` : roughly(ms);
}

/** A status or state, in the colour of what it means for the user. */
export function tinted(word: string, c: Colors = colors): string {
  if (['success', 'done'].includes(word)) return c.green(word);
  if (['failed', 'broken', 'unknown'].includes(word)) return c.red(word);
  if (['partial', 'stopped', 'stopping', 'waiting', 'rejected', 'paused'].includes(word)) return c.yellow(word);
  return ['running', 'claimed', 'intent'].includes(word) ? c.cyan(word) : word;
}

export function statusWord({ broken, state }: WorkflowStatus): string {
  return broken && state.status === 'idle' ? 'broken' : state.status;
}

/** A file's path, made relative if the file lies under the working directory. */
export function shortPath(file: string): string {
  const path = relative(process.cwd(), file);
  return oneLine(path.startsWith('..') || isAbsolute(path) ? file : path);
}
