import { addsReceipt, holdOf } from '../../plan/keepers/key-transitions.ts';
import { changeKey, listKeys, readKey } from '../../project/temporal/ledger.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { PawlError } from '../../protocol/errors.ts';
import { displayKey, type KeyRef } from '../../protocol/key-ref.ts';
import type { KeyEntry } from '../../protocol/ledger.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { inBatches } from '../in-batches.ts';
import { latestRetry } from '../runs/start-run.ts';
import type { Session } from '../session.ts';
import type { LedgerEntry, Resolution } from '../types.ts';
import { toLedgerEntry } from './entries.ts';

export async function listLedger(session: Session, store?: string): Promise<LedgerEntry[]> {
  return (await listEntries(session, store)).filter(({ state }) => state !== 'free').map(toLedgerEntry);
}

/** Lists the keys in order, with the free keys of the items that were left halfway. */
export async function listEntries(session: Session, store?: string): Promise<KeyEntry[]> {
  const entries = await session.look(async (temporal) => (temporal ? listKeys(temporal, store) : []));
  const byName = ({ ref: a }: KeyEntry, { ref: b }: KeyEntry) =>
    a.store.localeCompare(b.store) || displayKey(a).localeCompare(displayKey(b)) || a.kind.localeCompare(b.kind);
  return entries.sort(byName);
}

/** The unknown key that goes by this name, or one that `how` can still give its receipt. */
export function findResolvable(session: Session, store: string, key: string, how?: Resolution): Promise<KeyEntry> {
  const receipt = (how?.done ? (how.receipt ?? how.link) : undefined) ?? null;
  return session.look(async (temporal) => {
    if (!temporal) throw noSuchKey(store, key);
    return (
      (await readNamed(temporal, store, key)).find((entry) => addsReceipt(entry, { state: 'done', receipt })) ??
      findUnknown(temporal, store, key)
    );
  });
}

export async function resolveKey(session: Session, found: KeyEntry, how: Resolution): Promise<LedgerEntry> {
  const to = how.done ? ({ state: 'done', receipt: how.receipt ?? null } as const) : ({ state: 'free' } as const);
  const [ref, hold] = [found.ref, holdOf(found)];
  const entry = await session.use((temporal) => changeKey(temporal, ref, { kind: 'resolve', to }));
  if (entry.state !== to.state) throw notUnknown(entry);
  const runId = hold && (await session.use((temporal) => latestRetry(temporal, hold.owner.runId)));
  return { ...toLedgerEntry(entry), ...(runId && { runId }) };
}

async function findUnknown(temporal: Temporal, store: string, key: string): Promise<KeyEntry> {
  const named = await readNamed(temporal, store, key);
  const exact = named.find(isUnknown);
  if (exact) return exact;

  const under = await readUnder(temporal, store, key);
  const [only, ...others] = under.filter(isUnknown);
  if (only && others.length === 0) return only;
  if (only) {
    const keys = [only, ...others].map(({ ref }) => `\n  ${shellCommand(ref.store, displayKey(ref))}`).join('');
    throw new PawlError('usage', `The item "${key}" has several unknown effects. Resolve each by its own key:${keys}`);
  }
  const settled = [...named, ...under].find(({ state }) => state !== 'free');
  throw settled ? notUnknown(settled) : noSuchKey(store, key);
}

const isUnknown = ({ state }: KeyEntry) => state === 'unknown';

/** The keys in use that are displayed as `key`. Any "#" in it may be the one that starts a path. */
export async function readNamed(temporal: Temporal, store: string, key: string): Promise<KeyEntry[]> {
  const refs: KeyRef[] = [
    { kind: 'dedup', store, key },
    { kind: 'once', store, key },
  ];
  for (const { index } of key.matchAll(/#/g)) {
    refs.push({ kind: 'once', store, key: key.slice(0, index), path: key.slice(index + 1) });
  }
  const entries = await inBatches(refs, (ref) => readKey(temporal, ref));
  return entries.filter(({ state, halfway }) => state !== 'free' || halfway);
}

/** The `once` keys of a `dedup` item's steps, which may lie in any store. */
export async function readUnder(temporal: Temporal, store: string, key: string): Promise<KeyEntry[]> {
  return (await listKeys(temporal)).filter(
    ({ under, ref }) => under === store && ref.key.normalize() === key.normalize(),
  );
}

export function noSuchKey(store: string, key: string): PawlError {
  return new PawlError('not-found', `The store "${store}" has no key "${key}". \`pawl ledger list\` shows the keys.`);
}

function notUnknown({ ref, state }: KeyEntry): PawlError {
  return new PawlError('already-settled', `Nothing changed: the key "${displayKey(ref)}" is ${state}, not unknown.`);
}
