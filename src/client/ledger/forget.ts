import { isFinished } from '../../plan/keepers/key-transitions.ts';
import { changeKey, listKeys, readKey } from '../../project/temporal/ledger.ts';
import { awaitListing } from '../../project/temporal/listing.ts';
import { lostValueIn } from '../../project/temporal/values/shelf.ts';
import { PawlError } from '../../protocol/errors.ts';
import { type KeyRef, ledgerCommand } from '../../protocol/key-ref.ts';
import type { KeyEntry, KeyUpdate } from '../../protocol/ledger.ts';
import type { Session } from '../session.ts';
import type { LedgerEntry } from '../types.ts';
import { toLedgerEntry } from './entries.ts';
import { groupByItem, type Item } from './items.ts';
import { noSuchKey, readNamed, readUnder } from './ledger.ts';
import { itemsWith, obstaclesAfter, planRedo, reopeningWords, whyHeld } from './plan-redo.ts';
import type { ForgottenKey, Redo, RedoOptions } from './types.ts';

/** Frees an item with all that holds it back. Any of its keys names it. */
export async function redoItem(session: Session, store: string, key: string, options: RedoOptions = {}): Promise<Redo> {
  const all = await readLedgerByItem(session);
  const [item, ...others] = itemsWith(all, store, key, options.kind);
  if (!item) throw noSuchKey(store, key);
  if (others.length > 0) {
    const example = ledgerCommand('redo', item.ref);
    throw new PawlError('usage', `${others.length + 1} items share the key "${key}". Name one, as in \`${example}\`.`);
  }
  const { changes, ...plan } = planRedo(all, item, options.also);
  if (options.dryRun) return plan;
  if (plan.refusal) throw new PawlError(item.kind === 'run' ? 'refused' : 'busy', plan.refusal);
  if (plan.version !== (options.version ?? plan.version)) {
    throw new PawlError('refused', 'Nothing was forgotten, since the item has changed meanwhile. Look at it again.');
  }
  await apply(session, changes);
  await session.use(awaitListing);
  return plan;
}

/** Forgets only the keys of this name, and says what else holds them back. */
export async function forgetKey(session: Session, store: string, key: string): Promise<ForgottenKey[]> {
  const { named, under } = await session.look(async (temporal) => {
    if (!temporal) throw noSuchKey(store, key);
    const named = await readNamed(temporal, store, key);
    const isWhole = named.some(({ ref, state }) => ref.kind === 'dedup' && state !== 'free');
    return { named, under: isWhole ? [] : await readUnder(temporal, store, key) };
  });
  const [first, ...rest] = [...named, ...under];
  if (!first) throw noSuchKey(store, key);
  [first, ...rest].forEach(refuseIfHeld);

  const refs = named.map(({ ref }) => ref);
  // An item that did not finish has a free key, yet forgetting that is what voids the keys under it.
  if (under.length > 0 && !refs.some(({ kind }) => kind === 'dedup')) refs.unshift({ kind: 'dedup', store, key });
  // One lost receipt makes the ledger unlistable, which must not keep other keys from being forgotten.
  const items = await readLedgerByItem(session).catch((error) => (lostValueIn(error) ? [] : Promise.reject(error)));
  const heldBy = obstaclesAfter(items, refs);
  await apply(
    session,
    refs.map((ref) => ({ ref, change: { kind: 'forget' } })),
  );
  return [{ ...toLedgerEntry(first), ...(heldBy.length > 0 && { heldBy }) }, ...rest.map(toLedgerEntry)];
}

/** Lets a run go through a finished item again, and forgets nothing. */
export async function reopenItem(
  session: Session,
  store: string,
  key: string,
): Promise<LedgerEntry & { outlook: string[] }> {
  const ref: KeyRef = { kind: 'dedup', store, key };
  const entry = await session.look(async (temporal) => temporal && readKey(temporal, ref));
  if (entry) refuseIfHeld(entry);
  if (!entry || !isFinished(entry)) {
    throw new PawlError('not-found', `The store "${store}" has no finished item "${key}", so none was reopened.`);
  }
  await apply(session, [{ ref, change: { kind: 'reopen' } }]);
  return { ...toLedgerEntry(entry), outlook: [reopeningWords({ ref, own: [entry] })] };
}

function readLedgerByItem(session: Session): Promise<Item[]> {
  return session.look(async (temporal) => {
    if (!temporal) return [];
    await awaitListing(temporal);
    return groupByItem(await listKeys(temporal));
  });
}

async function apply(session: Session, changes: KeyUpdate[]): Promise<void> {
  for (const { ref, change } of changes) {
    refuseIfHeld(await session.use((temporal) => changeKey(temporal, ref, change)));
  }
}

function refuseIfHeld(entry: KeyEntry): void {
  const why = whyHeld(entry);
  if (why) throw new PawlError('busy', why);
}
