import { holdOf, isHeld } from '../../plan/keepers/key-transitions.ts';
import { readKey } from '../../project/temporal/ledger.ts';
import type { KeyEntry } from '../../protocol/ledger.ts';
import type { Session } from '../session.ts';
import type { TableItem } from './item-table.ts';

/** A run's notes end at the doubt, and only the ledger knows what a person has said of it since. */
export async function withVerdicts(session: Session, runId: string, item: TableItem): Promise<TableItem> {
  if (item.status !== 'unknown' || !item.doubts) return item;
  const verdicts = new Set<string>();
  const receipts = [...item.receipts];
  for (const [step, ref] of item.doubts) {
    const entry = await session.look(async (temporal) => temporal && readKey(temporal, ref));
    const verdict = entry && verdictOn(entry, runId);
    if (!verdict) return item;
    verdicts.add(verdict);
    if (entry.state === 'done' && entry.receipt !== null) receipts.push({ step, receipt: entry.receipt });
  }
  return { ...item, status: 'settled', error: [...verdicts].join(' '), receipts };
}

/** Undefined while the doubt stands, or has yet to reach the ledger. */
function verdictOn(entry: KeyEntry, runId: string): string | undefined {
  const holder = holdOf(entry)?.owner.runId ?? runId;
  if (entry.state === 'unknown' || entry.at === 0) return undefined;
  if (isHeld(entry)) return holder === runId ? undefined : `The run ${holder} has taken it up.`;
  if (entry.state !== 'done') return 'It counts as not done.';
  return holder === runId ? 'It happened.' : `It happened in the run ${holder}.`;
}
