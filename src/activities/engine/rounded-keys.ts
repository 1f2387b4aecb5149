import { holdOf } from '../../plan/keepers/key-transitions.ts';
import { readKey } from '../../project/temporal/ledger.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { KeyEntry } from '../../protocol/ledger.ts';

/**
 * Release 0.1.0 rounded whole numbers beyond 2^53, so it stored the key of 1234567890123456789 as 1234567890123456800.
 * Yields such an entry, if the ledger has never seen the exact key. It answers in that key's place.
 */
export async function roundedEntry(temporal: Temporal, ref: KeyRef): Promise<KeyEntry | undefined> {
  const key = ref.key.replace(/\d{16,}/g, (digits) => String(Number(digits)));
  if (key === ref.key) return undefined;
  const entry = await readKey(temporal, { ...ref, key });
  if (entry.state === 'free' || holdOf(entry)?.isExact) return undefined;
  return (await readKey(temporal, ref)).at === 0 ? entry : undefined;
}
