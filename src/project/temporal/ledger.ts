import { createHash } from 'node:crypto';
import { abandoned, freeKey, holdOf, isHeld, keyAt } from '../../plan/keepers/key-transitions.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import { CHECK_STORE, type KeyChange, type KeyEntry, type RateReply, type RateRequest } from '../../protocol/ledger.ts';
import { INTERNAL_PREFIX, KEY_TYPE, LEDGER_QUEUE, RATE_TYPE } from '../../protocol/names.ts';
import type { Sighting } from '../../protocol/proof.ts';
import type { RunRef } from '../../protocol/run-ref.ts';
import { changeKeeper, createKeeper, describeIfExists, type Keeper, memoOf } from './keepers.ts';
import { awaitListing } from './listing.ts';
import { isRunOpen } from './run-outcome.ts';
import { whileFreeing } from './stores.ts';
import type { Temporal } from './temporal.ts';

const IDS_A_QUERY = 200;

/** Stored keys are found by this ID, so its form can never change. Parts are escaped, so no two keys share one. */
export function keyWorkflowId(ref: KeyRef): string {
  const id = storePrefix(ref) + idPart(ref.key, 110);
  return ref.path === undefined ? id : `${id}#${idPart(ref.path, 80)}`;
}

const storePrefix = ({ kind, store }: Pick<KeyRef, 'kind' | 'store'>) =>
  `${INTERNAL_PREFIX}${kind}/${idPart(store, 48)}/`;

/** The limits keep an ID within 255 characters, which every database under Temporal takes. */
function idPart(text: string, limit: number): string {
  const escaped = text.replace(/[^\w.:@~[\]-]/g, (unit) => `%${unit.charCodeAt(0).toString(16)};`);
  return escaped.length <= limit ? escaped : `=${createHash('sha256').update(escaped).digest('base64url')}`;
}

function keeperOf(temporal: Temporal, ref: KeyRef): Keeper<KeyEntry> {
  return {
    client: temporal.ledger,
    type: KEY_TYPE,
    workflowId: keyWorkflowId(ref),
    taskQueue: LEDGER_QUEUE,
    seed: (memo = freeKey(ref)) => memo,
  };
}

/** Stores a key that the ledger has never seen, far faster than a change does. False if it has seen it. */
export function createKey(temporal: Temporal, entry: KeyEntry): Promise<boolean> {
  return createKeeper(keeperOf(temporal, entry.ref), entry);
}

/**
 * Applies a change to a key, and yields the entry as it then stands. If a run that has closed still holds the key, that
 * hold is given up first.
 * @param windUp Is awaited before such a hold is given up.
 */
export function changeKey(temporal: Temporal, ref: KeyRef, change: KeyChange, windUp?: WindUp): Promise<KeyEntry> {
  const work = () => sendChange(temporal, ref, change, windUp);
  const freesItem = ref.kind === 'dedup' && (change.kind === 'forget' || change.kind === 'reopen');
  return freesItem ? whileFreeing(temporal, ref, work) : work();
}

type WindUp = (holder: RunRef) => Promise<unknown>;

async function sendChange(temporal: Temporal, ref: KeyRef, change: KeyChange, windUp?: WindUp): Promise<KeyEntry> {
  const spelt = await spellingFor(temporal, ref, change);
  const send = (change: KeyChange) => changeKeeper<KeyEntry, KeyEntry>(keeperOf(temporal, spelt), change);
  const entry = await send(change);
  if ('token' in change || !isHeld(entry)) return entry;
  if (change.kind === 'claim' && change.hold.token === entry.hold.token) return entry;
  if (await isRunOpen(temporal, entry.hold.owner)) return entry;
  await windUp?.(entry.hold.owner);
  await send({ kind: 'abandon', token: entry.hold.token });
  return send(change);
}

/** Reads a key without a worker. */
export async function readKey(temporal: Temporal, ref: KeyRef): Promise<KeyEntry> {
  const stored = await storedKey(temporal, ref);
  const parent = parentOf(stored);
  return asItReads(temporal, stored, parent && (await storedKey(temporal, parent)));
}

/** Deletes a key without a trace, so it is only for a key that no run will ask for again. */
export async function deleteKey({ ledger, ledgerNamespace: namespace }: Temporal, ref: KeyRef): Promise<void> {
  const workflowExecution = { workflowId: keyWorkflowId(ref) };
  if (!(await describeIfExists(ledger, workflowExecution.workflowId))) return;
  await ledger.workflowService.deleteWorkflowExecution({ namespace, workflowExecution });
}

/** Keys as they were last changed, by their workflows' IDs. */
export type StoredKeys = Map<string, KeyEntry>;

/** Every key that passes the filter, or the newest `most` of them. A change of the last moment may be missing. */
export async function storedKeys(temporal: Temporal, filter?: string, most = Infinity): Promise<StoredKeys> {
  const stored: StoredKeys = new Map();
  const query = `WorkflowType = '${KEY_TYPE}' AND ExecutionStatus != 'ContinuedAsNew'${filter ? ` AND (${filter})` : ''}`;
  for await (const workflow of temporal.ledger.workflow.list({ query, pageSize: Math.min(most, 1000) })) {
    const entry = memoOf<KeyEntry>(workflow);
    // A key that was terminated and revived is listed twice.
    if (entry && entry.at >= (stored.get(workflow.workflowId)?.at ?? 0)) stored.set(workflow.workflowId, entry);
    if (stored.size >= most) break;
  }
  return stored;
}

/** The keys with these IDs. An ID has no character that a query would have to escape. */
export async function storedKeysAmong(temporal: Temporal, ids: string[]): Promise<StoredKeys> {
  const stored: StoredKeys = new Map();
  for (let start = 0; start < ids.length; start += IDS_A_QUERY) {
    const filter = `WorkflowId IN ('${ids.slice(start, start + IDS_A_QUERY).join("', '")}')`;
    for (const [id, entry] of await storedKeys(temporal, filter)) stored.set(id, entry);
  }
  return stored;
}

/** What the proofs of this key's store, and of all new keys, saw ahead of the other effects that may have come since. */
export async function sightingsBeside(temporal: Temporal, ref: KeyRef, since: number): Promise<Sighting[]> {
  await awaitListing(temporal);
  const inStore = `WorkflowId STARTS_WITH '${storePrefix(ref)}'`;
  const stored = await storedKeys(temporal, `${inStore} OR StartTime > '${new Date(since).toISOString()}'`);
  stored.delete(keyWorkflowId(ref));
  return [...stored.values()].flatMap(({ state, at, before }) =>
    state !== 'free' && at >= since && typeof before === 'object' && before.sighting ? [before.sighting] : [],
  );
}

/** Every key that is not free, and every item that was left halfway, oldest first. A change of the last moment may be missing. */
export async function listKeys(temporal: Temporal, store?: string): Promise<KeyEntry[]> {
  if (store === undefined) return keysInUse(temporal, await storedKeys(temporal));
  const prefixes = (['dedup', 'once'] as const).map(
    (kind) => `WorkflowId STARTS_WITH '${storePrefix({ kind, store })}'`,
  );
  const own = await storedKeys(temporal, prefixes.join(' OR '));
  // A step's key may lie in another store than its item, which voids it when it is forgotten.
  const items = [...own.values()].flatMap((entry) => parentOf(entry) ?? []).filter((item) => item.store !== store);
  const others = await storedKeysAmong(temporal, [...new Set(items.flatMap(spellingsOf).map(keyWorkflowId))]);
  return keysInUse(temporal, new Map([...own, ...others]), store);
}

/** What `listKeys` yields for these keys. */
export async function keysInUse(temporal: Temporal, stored: StoredKeys, store?: string): Promise<KeyEntry[]> {
  const wanted = [...stored.values()].filter(
    ({ ref }) => ref.store === (store ?? ref.store) && ref.store !== CHECK_STORE,
  );
  const entries = await Promise.all(
    wanted.map((entry) => {
      // The list lags, and a key in flux is the one most likely to have moved on.
      if (isHeld(entry) || entry.state === 'unknown') return readKey(temporal, entry.ref);
      const parent = parentOf(entry);
      return asItReads(
        temporal,
        entry,
        parent && chooseSpelling(spellingsOf(parent).flatMap((ref) => stored.get(keyWorkflowId(ref)) ?? [])),
      );
    }),
  );
  return entries.filter(({ state, halfway }) => state !== 'free' || halfway).sort((a, b) => a.at - b.at);
}

export function reserveSlot(temporal: Temporal, request: RateRequest): Promise<RateReply> {
  return changeKeeper<unknown, RateReply>(
    {
      client: temporal.ledger,
      type: RATE_TYPE,
      workflowId: `${RATE_TYPE}/${idPart(request.limit.name, 200)}`,
      taskQueue: LEDGER_QUEUE,
      seed: (memo = { slots: [] }) => memo,
    },
    request,
  );
}

/** A key is the same in every Unicode form. A new one is stored composed, but 0.1.0 stored each as it came. */
function spellingsOf(ref: KeyRef): KeyRef[] {
  return [...new Set([ref.key.normalize('NFC'), ref.key.normalize('NFD'), ref.key])].map((key) => ({ ...ref, key }));
}

/** Of the spellings that 0.1.0 stored of one key, the one that counts: above all one that a run is working on. */
function chooseSpelling(entries: KeyEntry[]): KeyEntry | undefined {
  const current = entries.map((entry) => keyAt(entry, Date.now()));
  const tests = [
    isHeld,
    ({ state }: KeyEntry) => state === 'unknown',
    ({ state }: KeyEntry) => state !== 'free',
    ({ halfway }: KeyEntry) => halfway,
  ];
  return entries[tests.map((test) => current.findIndex(test)).find((index) => index >= 0) ?? 0];
}

async function storedKey(temporal: Temporal, ref: KeyRef): Promise<KeyEntry> {
  const read = async (spelt: KeyRef) =>
    memoOf<KeyEntry>(await describeIfExists(temporal.ledger, keyWorkflowId(spelt))) ?? [];
  const entries = await Promise.all(spellingsOf(ref).map(read));
  return chooseSpelling(entries.flat()) ?? freeKey({ ...ref, key: ref.key.normalize() });
}

async function spellingFor(temporal: Temporal, ref: KeyRef, change: KeyChange): Promise<KeyRef> {
  if (spellingsOf(ref).length === 1) return ref;
  // A run that began on 0.1.0 may hold two spellings at once.
  const own = 'token' in change && memoOf<KeyEntry>(await describeIfExists(temporal.ledger, keyWorkflowId(ref)));
  return own && holdOf(own)?.token === change.token ? ref : (await storedKey(temporal, ref)).ref;
}

/** The item that voids this key when it is forgotten. */
export function parentOf({ under, ref }: KeyEntry): KeyRef | undefined {
  return under === undefined ? undefined : { kind: 'dedup', store: under, key: ref.key };
}

/** Brings a stored entry up to date: nothing rewrites a key when it expires, its item is forgotten or its run closes. */
async function asItReads(temporal: Temporal, stored: KeyEntry, parent: KeyEntry | undefined): Promise<KeyEntry> {
  const now = Date.now();
  const entry = keyAt(stored, now);
  if (parent && keyAt(parent, now).generation > entry.generation) return freeKey(entry.ref);
  if (!isHeld(entry) || (await isRunOpen(temporal, entry.hold.owner))) return entry;
  // The holder may have settled the key between our reading it and its closing.
  const latest = await storedKey(temporal, entry.ref);
  return isHeld(latest) && latest.hold.token === entry.hold.token ? abandoned(latest, latest.at) : latest;
}
