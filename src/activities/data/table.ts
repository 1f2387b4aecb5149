import type { ValueMap } from '../../protocol/value.ts';

/** A row of a table that is not empty. */
export interface Line {
  /** As a spreadsheet numbers it. */
  number: number;
  /** Up to the last that is filled. */
  cells: string[];
}

/** How many rows are looked at to find the header. */
export const HEADER_REACH = 30;

/** What programs put above a table: Excel's hint at the delimiter, or a comment such as `# Source: …`. */
const REMARK = /^sep=.?$|^# [^,]*: /;

const isFilled = (cell: string) => cell.trim() !== '';

/** As in `name, zip`, or in a sentence that was split at its commas. */
const hasSpacedCells = ({ cells }: Line) => cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(' '));

export function linesOf(grid: Iterable<[index: number, cells: string[]]>): Line[] {
  const lines: Line[] = [];
  for (const [index, cells] of grid) {
    const width = cells.findLastIndex(isFilled) + 1;
    if (width > 0) lines.push({ number: index + 1, cells: width < cells.length ? cells.slice(0, width) : cells });
  }
  return lines;
}

/** The rows below the header, as maps by its names. @throws Error where a cell could be lost or misplaced. */
export function rowsOf(lines: Line[]): ValueMap[] {
  const header = headerOf(lines);
  if (!header) return [];
  const names = namesIn(header);
  const columns = [...names.entries()].filter(([, name]) => name !== '');
  // In such a file the space belongs to the delimiter.
  const isSpaced = hasSpacedCells(header);
  const unspaced = (cell: string, column: number) => (isSpaced && column > 0 ? cell.replace(/^ /, '') : cell);
  // Files that were joined repeat their header.
  const isRow = ({ number, cells }: Line) =>
    number > header.number && !header.cells.every((name, column) => cells[column] === name);
  return lines.filter(isRow).map(({ number, cells }) => {
    const stray = cells.findIndex((cell, column) => !names[column] && isFilled(cell));
    if (stray >= 0) {
      throw new Error(
        `row ${number} has a cell in column ${stray + 1}, which has no name in the header (row ${header.number}). ` +
          'Name that column, put quotes around a cell that holds the delimiter, or leave an empty row under a title.',
      );
    }
    return Object.fromEntries(columns.map(([column, name]) => [name, unspaced(cells[column] ?? '', column)]));
  });
}

/** A column without a name has an empty one. */
export function namesIn({ number, cells }: Line): string[] {
  const names = cells.map((cell) => cell.trim().normalize());
  const seen = new Set<string>();
  const twice = names.find((name) => name !== '' && (seen.has(name) || !seen.add(name)));
  if (twice) throw new Error(`its header (row ${number}) has "${twice}" twice. Give each column a name of its own.`);
  if (names.some((name) => /\p{L}/u.test(name))) return names;
  throw new Error(`row ${number} should be its header, but holds no names. Add a row that names the columns.`);
}

/** The first row that is not a title. */
export function headerOf(lines: Line[]): Line | undefined {
  const top = lines.slice(0, HEADER_REACH).filter(({ cells }) => !REMARK.test(cells.join(',')));
  const [first, second, third] = top;
  const isOneColumn = top.every(({ cells }) => cells.filter(isFilled).length === 1);
  if (isOneColumn && first && second && third && isApart(first, second) && !isApart(second, third)) {
    throw new Error(
      `it has one column, and row ${first.number} may be its header or a title. Remove the title, or the empty row under it.`,
    );
  }
  const header = top.find((line, at) => !isTitle(line, top.slice(at)));
  if (first?.cells.length === 1 && header && header !== first && !isApart(first, header) && hasSpacedCells(header)) {
    throw new Error(
      `row ${first.number} may be a title, or the header of one column whose cells hold commas. ` +
        'Leave an empty row under a title, or put quotes around those cells.',
    );
  }
  return header;
}

const isApart = (above: Line, below: Line) => below.number > above.number + 1;

/** A title is narrower than the table under it. So is a header above rows that have a stray delimiter. */
function isTitle({ cells }: Line, fromHere: Line[]): boolean {
  // As wide as a table of two columns, but no header: "Exported:,2026-03-01".
  if (cells.length === 2 && cells[0]?.trimEnd().endsWith(':') && /\d/.test(cells[1] ?? '')) return true;
  const isWider = (line: Line) => line.cells.length > cells.length;
  const start = fromHere.findIndex(isWider);
  const [above, header] = [fromHere[start - 1], fromHere[start]];
  if (!above || !header) return false;
  const table = fromHere.slice(start);
  const isSetOff = isApart(above, header);
  const staysWider = table.length > 1 && table.filter(isWider).length * 2 > table.length;
  const filled = cells.filter(isFilled);
  if (filled.length === 1) return isSetOff || staysWider || (start === 1 && header.cells.length > 2);
  // Such as "Exported:,today", or "Orders, March".
  const isCaption = filled[0]?.trimEnd().endsWith(':') || filled.slice(1).every((cell) => cell.startsWith(' '));
  return staysWider && (isSetOff || isCaption);
}
