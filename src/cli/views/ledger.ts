import type { ForgottenKey, LedgerEntry, Obstacle, Redo } from '../../client/index.ts';
import { receiptLine } from '../../protocol/receipt.ts';
import { oneLine, plain } from '../text.ts';

const MOST_LISTED = 20;

export function forgottenView(key: string, forgotten: ForgottenKey[]): string {
  const heldBy = forgotten[0]?.heldBy ?? [];
  const verdict = heldBy.length > 0 ? 'That alone may not have it done again.' : 'The next run may do it again.';
  const receipts = forgotten.filter(({ receipt = null }) => receipt !== null);
  return [`Forgot ${oneLine(key, 100)}. ${verdict}`, ...keyLines(receipts), ...obstacleLines(heldBy)].join('\n');
}

export function redoView({ item, inner, effects, spared, outlook, refusal }: Redo, dryRun?: boolean): string {
  if (refusal) return plain(refusal);
  return [
    `${dryRun ? 'This would forget' : 'Forgot'} ${oneLine(item.key, 100)}${item.words ? ` (${oneLine(item.words, 100)})` : ''}.`,
    ...keyLines([...inner, ...effects]),
    ...outlook.map((sentence) => plain(sentence)),
    ...obstacleLines(spared),
  ].join('\n');
}

function keyLines(keys: Pick<LedgerEntry, 'store' | 'key' | 'receipt'>[]): string[] {
  return listed(keys, ({ store, key, receipt }) =>
    `  ${oneLine(key, 100)} in ${oneLine(store)}  ${oneLine(receiptLine(receipt), 200)}`.trimEnd(),
  );
}

function obstacleLines(obstacles: Obstacle[]): string[] {
  return listed(obstacles, ({ store, key, why, command }) =>
    plain(`"${oneLine(key, 100)}" in ${store} is kept. ${why} To free it:\n  ${command}`),
  );
}

function listed<T>(all: T[], line: (each: T) => string): string[] {
  const more = all.length - MOST_LISTED;
  return [...all.slice(0, MOST_LISTED).map(line), ...(more > 0 ? [`  and ${more} more, which --json lists`] : [])];
}
