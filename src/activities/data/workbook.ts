import { convertBinary } from '@borgar/xlsx-convert';
import { format, getFormatDateInfo, isDateFormat } from 'numfmt';
import { listed, quote } from '../../formats/wording.ts';
import { messageOf } from '../../protocol/errors.ts';
import { type Line, linesOf } from './table.ts';

type Workbook = Awaited<ReturnType<typeof convertBinary>>;
type Sheet = Workbook['sheets'][number];
type Cell = Sheet['cells'][string];

/** The days between the two dates from which workbooks count. */
const DAYS_TO_1904 = 1462;
/** The digits that a spreadsheet keeps. Those beyond are the noise of binary fractions. */
const PRECISION = 15;
/** The formats `[h]:mm` and `mm:ss`, which show a length of time and no time of day. */
const DURATION = /\[(h+|m+|s+)\]|^m+:s/i;
/** A number from here on is a measure such as 6.02e23, and too long for an id. */
const BEYOND_IDS = 1e21;

/** The rows of one sheet of an xlsx file, with each cell as the sheet shows it. */
export async function readSheet(bytes: Uint8Array, name?: string | null): Promise<{ lines: Line[]; warning?: string }> {
  const options = { cellFormulas: true, reportUnsupported: false, imageCallback: () => 'image' };
  const book = await convertBinary(new Uint8Array(bytes).buffer, 'table.xlsx', options).catch((cause: unknown) => {
    throw new Error(`it is no sound .xlsx workbook (${messageOf(cause)}). Save it as .xlsx or CSV.`, { cause });
  });
  const { sheet, warning } = chooseSheet(book, name);
  const grid = new Map<number, string[]>();
  for (const [address, cell] of Object.entries(sheet?.cells ?? {})) {
    if (cell.f !== undefined && cell.v === undefined)
      throw new Error(
        `the formula in ${address} has no saved result. Open the workbook in a spreadsheet, and save it.`,
      );
    if (typeof cell.v === 'number' && Math.abs(cell.v) > Number.MAX_SAFE_INTEGER && Math.abs(cell.v) < BEYOND_IDS)
      throw new Error(
        `the number in ${address} has more digits than a workbook keeps. Format its column as text, and enter it again.`,
      );
    const { row, column } = placeOf(address);
    grid.set(row, put(grid.get(row) ?? [], column, shown(cell, book)));
  }
  for (const range of sheet?.merges ?? []) fillDown(grid, range);
  return { lines: linesOf([...grid].sort(([a], [b]) => a - b)), warning };
}

/** Counts from 0, so `B1` is column 1 of row 0. */
function placeOf(address: string): { row: number; column: number } {
  const [, letters = '', digits] = /^([A-Z]+)(\d+)$/.exec(address) ?? [];
  const column = [...letters].reduce((sum, letter) => sum * 26 + Number.parseInt(letter, 36) - 9, 0) - 1;
  return { row: Number(digits) - 1, column };
}

function put(cells: string[], column: number, text: string): string[] {
  while (cells.length < column) cells.push('');
  cells[column] = text;
  return cells;
}

/** A merged cell stands beside each row that it spans. A row with nothing of its own only makes the first one taller. */
function fillDown(grid: Map<number, string[]>, range: string): void {
  const [from = '', to = ''] = range.split(':');
  const [{ row: top, column }, { row: bottom }] = [placeOf(from), placeOf(to)];
  const text = grid.get(top)?.[column] ?? '';
  for (let row = top + 1; row <= bottom; row++) {
    const cells = grid.get(row);
    if (cells?.some((cell) => cell !== '')) put(cells, column, text);
  }
}

function chooseSheet({ sheets, views }: Workbook, name?: string | null): { sheet?: Sheet; warning?: string } {
  const namesOf = (some: Sheet[]) =>
    listed(
      some.map((sheet) => quote(sheet.name)),
      'and',
    );
  if (name) {
    // A workbook cannot have two names that differ only in case.
    const plain = (text: string) => text.normalize().toLowerCase();
    const named = sheets.find((sheet) => plain(sheet.name) === plain(name));
    if (named) return { sheet: named };
    throw new Error(`it has no sheet ${quote(name)}, only ${namesOf(sheets)}.`);
  }
  const filled = sheets.filter(
    ({ hidden, cells }) => !hidden && Object.values(cells).some(({ v }) => (v ?? '') !== ''),
  );
  const [sheet, ...others] = filled;
  if (!sheet || others.length === 0) return { sheet };
  // Either the first sheet or the one that the workbook opens on may be meant.
  if (sheet !== sheets[views?.[0]?.activeSheet ?? 0])
    throw new Error(`it has the sheets ${namesOf(filled)}. Name one in "sheet".`);
  return { sheet, warning: `The sheet ${quote(sheet.name)} was read, and not ${namesOf(others)}. Name it in "sheet".` };
}

function shown({ v: value, s: style = 0 }: Cell, book: Workbook): string {
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value !== 'number') return (value ?? '').replace(/\r\n?/g, '\n');
  const pattern = book.styles?.[style]?.numberFormat ?? 'General';
  // These would show a long number as 1.23E+11, which many ids share.
  if (/^(general|@|[#0.]+E\+0+)$/i.test(pattern))
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(PRECISION)));
  if (!isDateFormat(pattern) || DURATION.test(pattern)) {
    const text = format(pattern, value).trim();
    // A format may mark a debit by its colour alone.
    return value < 0 && /[1-9]/.test(text) && text === format(pattern, -value).trim() ? `-${text}` : text;
  }

  // How a date is shown depends on the reader's country, so it is given in ISO form.
  const { year, month, day, hours, minutes, seconds } = getFormatDateInfo(pattern);
  const parts = [
    (year || month || day) && 'yyyy-mm-dd',
    (hours || minutes || seconds) && `hh:mm${seconds ? ':ss' : ''}`,
  ];
  const days = value + (book.calculationProperties?.epoch === 1904 ? DAYS_TO_1904 : 0);
  return format(parts.filter(Boolean).join('"T"'), days);
}
