import { count } from '../../protocol/clip.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import { FIRST_RUNS_STORE, type KeyEntry } from '../../protocol/ledger.ts';
import { runKeyOf } from '../../protocol/run-ref.ts';
import { wordsForKey } from '../item-words.ts';
import { freeKey, holdOf } from '../keepers/key-transitions.ts';
import type { EachProgress, Move } from './state.ts';
import { type Visit, warn } from './threads.ts';
import { holdFor } from './unknown-effects.ts';

/*
 * `dedup.firstRun: skip`. A key in the ledger says that a store has had its first run. It is set after the items'
 * keys, so a first run that is cut off leaves the next one a first run too. It names no workflow, as that may be renamed.
 */

const markerOf = ({ machine }: Visit, store: string): KeyRef => ({
  kind: 'dedup',
  store: `${machine.state.facts.realm ?? ''}${FIRST_RUNS_STORE}`,
  key: store,
});

/** The same for a run and its retries. */
const tokenOf = ({ machine: { state } }: Visit) => state.facts.origin ?? runKeyOf(state.facts);

export const askIfFirstRun = (visit: Visit, store: string): Move => ({
  wait: { kind: 'peek', refs: [markerOf(visit, store)] },
});

/** A loop may be entered again, as for each of several feeds, and the run is the first at each of those visits. */
export function firstRunBy(visit: Visit, marker: KeyEntry | undefined): EachProgress['firstRun'] {
  if (!marker || (marker.state !== 'free' && holdOf(marker)?.token !== tokenOf(visit))) return undefined;
  return { skipped: 0, unmarked: [], marker };
}

/** Passes over a new item, if this is a first run. */
export function skipItem({ firstRun, items }: EachProgress, index: number, { ref, generation }: KeyEntry): void {
  const record = items[index];
  if (!record || typeof firstRun !== 'object') return;
  record.status = 'duplicate';
  firstRun.skipped++;
  firstRun.unmarked.push({ ref, generation, index });
}

/** The next key to mark as done; undefined once all are. They never expire, or the archive would be posted later. */
export function markNext(visit: Visit, progress: EachProgress): Move | undefined {
  const { machine, frame } = visit;
  const { firstRun } = progress;
  if (typeof firstRun !== 'object') return undefined;
  const { dryRun } = machine.state.facts;
  const item = dryRun ? undefined : firstRun.unmarked.pop();
  if (!item) {
    progress.firstRun = undefined;
    machine.state.hasFound = true;
    const what = `${count(firstRun.skipped, 'item')} as done without acting`;
    warn(machine, `As this is its first run, step "${frame.path}" ${dryRun ? 'would mark' : 'marked'} ${what}.`);
  }
  if (dryRun) return undefined;
  const { ref, generation } = item ?? firstRun.marker;
  const hold = { ...holdFor(visit, tokenOf(visit)), occasion: undefined };
  const words = wordsForKey(progress.items[item?.index ?? -1]?.item ?? null, ref.key);
  const at = machine.state.now;
  const entry: KeyEntry = { ...freeKey(ref), generation, state: 'done', receipt: null, hold, words, at };
  return { wait: { kind: 'key', ref, change: { kind: 'import', entry } } };
}
