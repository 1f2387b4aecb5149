import { ApplicationFailure } from '@temporalio/activity';
import { changeKey, readKey, reserveSlot } from '../../project/temporal/ledger.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { lostValueIn } from '../../project/temporal/values/shelf.ts';
import type { LedgerActivities } from '../../protocol/activity-types.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { KeyChange, KeyEntry } from '../../protocol/ledger.ts';
import type { Host } from '../host.ts';
import { recordLeftBehind } from './closed-run.ts';
import { FinishedItems } from './finished-items.ts';
import { formerKeys, mayBeFormer } from './former-keys.ts';

const SUSPICIOUS_MS = 3000;

export function ledgerActivities(host: Host): LedgerActivities {
  const { temporal } = host;
  const peek = async (ref: KeyRef) => (await formerEntry(temporal, ref)) ?? asAsked(ref, await readKey(temporal, ref));
  const apply = async (ref: KeyRef, change: KeyChange) =>
    (change.kind === 'claim' && (await formerEntry(temporal, ref))) ||
    asAsked(ref, await changeUnlessLost(temporal, ref, change));
  const finished = new FinishedItems(host, peek);
  return {
    changeKey: (ref, change) => apply(ref, change).catch(giveUpIfLost),
    peekKeys: (refs) => Promise.all(refs.map(peek)).catch(giveUpIfLost),
    siftItems: (request) => finished.sift(request).catch(giveUpIfLost),
    reserveSlot: (request) => reserveSlot(temporal, request),
  };
}

/** The ledger may keep a key in another Unicode form, which a run need not know. */
const asAsked = ({ key }: KeyRef, entry: KeyEntry): KeyEntry => ({ ...entry, ref: { ...entry.ref, key } });

/** Changes a key. One whose stored receipt is lost never answers, so a slow key is also read, to learn the cause. */
function changeUnlessLost(temporal: Temporal, ref: KeyRef, change: KeyChange): Promise<KeyEntry> {
  return new Promise((resolve, reject) => {
    const look = () => readKey(temporal, ref).catch((error: unknown) => lostValueIn(error) && reject(error));
    const timer = setTimeout(look, SUSPICIOUS_MS);
    // Giving up a closed run's claim on an item would lose how far that run had got with it.
    changeKey(temporal, ref, change, (holder) => recordLeftBehind(temporal, holder))
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** A stored value that is lost fails the activity for good. Temporal retries it after any other error. */
function giveUpIfLost(error: unknown): never {
  const lost = lostValueIn(error);
  throw lost ? ApplicationFailure.nonRetryable(lost.message) : error;
}

/** The entry that 0.1.0 stored under a former key, if the ledger has never seen this one. It answers in its place. */
async function formerEntry(temporal: Temporal, ref: KeyRef): Promise<KeyEntry | undefined> {
  const entries = await Promise.all(formerKeys(ref.key).map((key) => readKey(temporal, { ...ref, key })));
  const entry = entries.find(mayBeFormer);
  return entry && (await readKey(temporal, ref)).at === 0 ? entry : undefined;
}
