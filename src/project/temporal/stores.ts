import { createHash, randomUUID } from 'node:crypto';
import { NEW_STORE } from '../../plan/keepers/store-transitions.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { StoreChange, StoreState } from '../../protocol/ledger.ts';
import { LEDGER_QUEUE, STORE_TYPE } from '../../protocol/names.ts';
import { changeKeeper, describeIfExists, memoOf } from './keepers.ts';
import type { Temporal } from './temporal.ts';

/** A store's name in a form that fits an ID and a file's name. */
export const storeDigest = (store: string) => createHash('sha256').update(store).digest('hex').slice(0, 32);

const workflowIdOf = (store: string) => `${STORE_TYPE}/${storeDigest(store)}`;

export async function readStore({ ledger }: Temporal, store: string): Promise<StoreState> {
  return memoOf<StoreState>(await describeIfExists(ledger, workflowIdOf(store))) ?? NEW_STORE;
}

export function changeStore({ ledger: client }: Temporal, store: string, change: StoreChange): Promise<StoreState> {
  const keeper = { client, type: STORE_TYPE, workflowId: workflowIdOf(store), taskQueue: LEDGER_QUEUE };
  return changeKeeper<StoreState, StoreState>({ ...keeper, seed: (memo = NEW_STORE) => memo }, change);
}

/** Runs work that may free a finished item. If that fails it may yet take effect, so the key then stays out of all caches. */
export async function whileFreeing<T>(temporal: Temporal, { store, key }: KeyRef, work: () => Promise<T>): Promise<T> {
  const token = randomUUID();
  await changeStore(temporal, store, { kind: 'freeing', token, key: key.normalize() });
  const result = await work();
  await changeStore(temporal, store, { kind: 'freed', token });
  return result;
}
