import Papa from 'papaparse';

/** Of two that fit equally well the first is taken. A comma is the likelier to be part of a cell, as in `1,50`. */
export const DELIMITERS = ['\t', ';', ',', '|'];

/** Without it, Excel takes the file to be in the machine's own code page. */
export const BYTE_ORDER_MARK = '\ufeff';

/** What a spreadsheet would take for a formula, which a negative number is not. An apostrophe keeps it text. */
export const FORMULA = /^(?!-\d[\d.,]*(e[+-]?\d+)?%?$)'*(\s*[=+\-@]|[\t\r])/i;

interface CsvOptions {
  delimiter: string;
  newline: string;
  /** Picks further cells that an apostrophe must keep as text. */
  isAtRisk?(cell: string): boolean;
}

export function csvOf(cells: string[][], { delimiter, newline, isAtRisk }: CsvOptions): string {
  const kept = cells.map((row) => row.map((cell) => (FORMULA.test(cell) || isAtRisk?.(cell) ? `'${cell}` : cell)));
  // A spreadsheet splits at the delimiter of its own country, which must not lay a formula bare.
  const quotes = (cell: string) => cell.startsWith("'") || DELIMITERS.some((other) => cell.includes(other));
  return cells.length === 0 ? '' : Papa.unparse(kept, { delimiter, newline, quotes }) + newline;
}
