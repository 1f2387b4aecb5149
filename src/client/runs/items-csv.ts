import { BYTE_ORDER_MARK, csvOf } from '../../project/system/csv-text.ts';
import { receiptLine } from '../../protocol/receipt.ts';
import type { RunItem } from '../../protocol/run-item.ts';

const HEADER = ['label', 'item', 'key', 'status', 'text', 'receipt', 'error'];
/** A spreadsheet shows a longer number as 1.9E+18, and saves it so. */
const MOST_DIGITS = 11;
/** What a spreadsheet takes for a number, or for a day and a month. */
const NUMBER_OR_DAY = /^\s*(-?[\d.,]*\d[\d.,]*(e[+-]?\d+)?|\d+[-/]\d+)\s*$/i;

/** A spreadsheet would rewrite a long id, `007`, `1.10` or `1-2`. */
function isAtRisk(cell: string): boolean {
  const readsBack = String(Number(cell)) === cell && cell.replace(/\D/g, '').length <= MOST_DIGITS;
  return NUMBER_OR_DAY.test(cell) && !readsBack;
}

/** The table as a file that a spreadsheet opens without changing or evaluating a cell. */
export function itemsCsv(items: RunItem[], delimiter = ','): string {
  const rows = items.map(({ label, name, key = '', status, text = '', receipts, error = '' }) => {
    const receipt = receipts.map((each) => receiptLine(each.receipt)).join('\n');
    return [label, name, key, status, text, receipt, error];
  });
  return BYTE_ORDER_MARK + csvOf([HEADER, ...rows], { delimiter, newline: '\r\n', isAtRisk });
}
