import Papa from 'papaparse';
import { csvOf, DELIMITERS, FORMULA } from '../../project/system/csv-text.ts';
import type { Value } from '../../protocol/value.ts';
import { asText } from '../value-text.ts';
import { HEADER_REACH, headerOf, type Line, linesOf, namesIn } from './table.ts';

/** How a file that exists is laid out, for adding rows to it. */
export interface Layout {
  names: string[];
  delimiter: string;
  newline: string;
}

/** Enough of a file's start to hold its header. */
export const TOP_LENGTH = 2 ** 16;

const unescaped = (cell: string) => (cell.startsWith("'") && FORMULA.test(cell.slice(1)) ? cell.slice(1) : cell);

/** Files that were joined mix their line endings, and each brings its byte order mark. */
const withLineFeeds = (text: string) => text.replace(/(\r\n?|\n)\ufeff?/g, '\n');

/** @throws Error if a quote is out of place, since it would join rows or split them. */
export function readCsv(written: string): Line[] {
  const text = withLineFeeds(written);
  const { data, errors } = Papa.parse<string[]>(text, {
    delimiter: delimiterOf(text) ?? ',',
    newline: '\n',
    transform: unescaped,
  });
  const [error] = errors;
  if (error) {
    const what = error.code === 'MissingQuotes' ? 'a quote that is never closed' : 'text after a closing quote';
    const line = text.slice(0, error.index).split('\n').length;
    throw new Error(`line ${line} has ${what}. Put the whole cell in quotes, and write each quote in it twice.`);
  }
  return linesOf(data.entries());
}

/** A title misleads the library's guess, so it guesses from the first line that starts a table. */
function delimiterOf(text: string): string | undefined {
  const declared = /^"?sep=([^"\n])"?\n/.exec(text)?.[1];
  if (declared) return declared;
  const lines = text.slice(0, TOP_LENGTH).split('\n');
  for (const start of lines.slice(0, HEADER_REACH).keys()) {
    const { data, errors, meta } = Papa.parse<string[]>(lines.slice(start).join('\n'), {
      delimitersToGuess: DELIMITERS,
      newline: '\n',
      skipEmptyLines: 'greedy',
      preview: HEADER_REACH,
    });
    const isTable = data.slice(0, 2).every((cells) => cells.length > 1);
    if (isTable && !errors.some(({ type }) => type === 'Delimiter')) return meta.delimiter;
  }
  return undefined;
}

/** @param top The start of a file. Undefined if that has no header yet. */
export function layoutOf(top: string, byDefault: string): Layout | undefined {
  const text = withLineFeeds(top);
  const delimiter = delimiterOf(text) ?? byDefault;
  const header = headerOf(
    linesOf(Papa.parse<string[]>(text, { delimiter, newline: '\n', transform: unescaped }).data.entries()),
  );
  return header && { names: namesIn(header), delimiter, newline: /\r\n?|\n/.exec(top)?.[0] ?? '\r\n' };
}

export function csvText(grid: Value[][], layout: Layout): string {
  const cells = grid.map((row) => row.map((value) => (value === null ? '' : asText(value))));
  return csvOf(cells, layout);
}
