import type { ItemsPage } from '../../client/index.ts';
import { receiptLine } from '../../protocol/receipt.ts';
import { tallyOf } from '../../protocol/run-item.ts';
import { oneLine, table, tinted } from '../text.ts';

const CELL_CHARS = 32;

export function itemsView({ items, counts }: ItemsPage): string {
  if (Object.keys(counts).length === 0) return 'No item of a loop has been noted on this machine.';
  const rows = items.map(({ label, name, status, text = '', receipts, error }) => [
    oneLine(label),
    oneLine(name, CELL_CHARS),
    tinted(status),
    oneLine(text, CELL_CHARS),
    oneLine([error, ...receipts.map(({ receipt }) => receiptLine(receipt))].filter(Boolean).join(' ')),
  ]);
  return `${table(rows, ['LABEL', 'ITEM', 'STATUS', 'TEXT', 'RECEIPT OR ERROR'])}\n${tallyOf(counts)}`;
}
