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
    const [, letters = '', digits] = /^([A-Z]+)(\d+)$/.exec(address) ?? [];
    const column = [...letters].reduce((sum, letter) => sum * 26 + Number.parseInt(letter, 36) - 9, 0) - 1;
    const cells = grid.get(Number(digits) - 1) ?? [];
    while (cells.length < column) cells.push('');
    cells[column] = shown(cell, book);
    grid.set(Number(digits) - 1, cells);
  }
  return { lines: linesOf([...grid].sort(([a], [b]) => a - b)), warning };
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
  // "General" would show a long number as 1.23457E+11.
  if (/^(general|@)$/i.test(pattern))
    return String(Number.isInteger(value) ? BigInt(value) : Number(value.toPrecision(PRECISION)));
  if (!isDateFormat(pattern) || /\[(h+|m+|s+)\]/i.test(pattern)) return format(pattern, value).trim();

  // How a date is shown depends on the reader's country, so it is given in ISO form.
  const { year, month, day, hours, minutes, seconds } = getFormatDateInfo(pattern);
  const parts = [
    (year || month || day) && 'yyyy-mm-dd',
    (hours || minutes || seconds) && `hh:mm${seconds ? ':ss' : ''}`,
  ];
  const days = value + (book.calculationProperties?.epoch === 1904 ? DAYS_TO_1904 : 0);
  return format(parts.filter(Boolean).join('"T"'), days);
}
