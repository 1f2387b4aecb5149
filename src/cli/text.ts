import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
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
