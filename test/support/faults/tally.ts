import { expect } from 'vitest';
import type { RunRecord } from '../../../src/protocol/run.ts';
import type { Post } from './board.ts';
import type { Fault, Style } from './deck.ts';

export interface FinishedRun {
  style: Style;
  items: string[];
  record: RunRecord;
  /** The items that its site held when it ended. */
  atSite: Set<string>;
  /** The items for which `status` then showed an unknown effect. */
  inSight: string[];
  /** The items whose `once` step it had to look for, and those that the owner then settled. */
  doubted: string[];
  byHand: string[];
}

/** An entry of a run's `items.posts`. The status `duplicate` means skipped, as done by an earlier run. */
interface Told {
  item: string;
  status: string;
  value: { id?: string; from?: string; url?: string } | null;
}

export type Tally = ReturnType<typeof tally>;

const toldBy = ({ record }: FinishedRun) => (Array.isArray(record.output) ? record.output : []) as unknown as Told[];
const isTrouble = (status: string) => status === 'failed' || status === 'unknown';
/** Such a run has no output, and says in one that its items may be undone. */
export const wasStopped = ({ record }: Pick<FinishedRun, 'record'>) =>
  record.status === 'partial' && /^The run was stopped/m.test(record.error!);
const unique = (names: string[]) => [...new Set(names)];

/** Sets what the runs told against what the site holds. The lists name items. */
export function tally(faults: Fault[], runs: FinishedRun[], posts: Post[]) {
  const items = unique(runs.flatMap((run) => run.items));
  const told = runs.flatMap((run) => toldBy(run).map((entry) => ({ ...entry, run })));
  const those = (test: (entry: (typeof told)[number]) => boolean) => unique(told.filter(test).map(({ item }) => item));
  const inSight = (test: (run: FinishedRun, item: string) => boolean) =>
    unique(runs.flatMap((run) => run.inSight.filter((item) => test(run, item))));
  const atSite = new Map<string, Post[]>();
  for (const post of posts) atSite.set(post.name, [...(atSite.get(post.name) ?? []), post]);

  const proved = runs.filter(({ style }) => style.startsWith('proved'));
  const storedAmong = (pick: (run: FinishedRun) => string[]) =>
    unique(proved.flatMap((run) => pick(run).filter((item) => run.atSite.has(item))));
  const postIdOf = ({ value }: Told) => (value?.from ? value.id : value?.url?.match(/post-\d+$/)?.[0]);

  return {
    faults,
    runs: runs.length,
    retries: runs.filter(({ record }) => record.retryOf).length,
    stopped: runs.filter(wasStopped).length,
    items,
    posts: posts.length,
    duplicates: [...atSite.values()].flatMap((same) => same.slice(1).map(({ name }) => name)),
    strays: posts.filter(({ name }) => !items.includes(name)),
    // Each run is held to this by itself, or a later one would cover up for it.
    unreportedLosses: runs.flatMap((run) => {
      const reported = toldBy(run).flatMap(({ item, status }) => (isTrouble(status) ? [item] : []));
      return wasStopped(run) ? [] : run.items.filter((name) => !run.atSite.has(name) && !reported.includes(name));
    }),
    falselyDone: those(({ item, status, run }) => ['done', 'duplicate'].includes(status) && !run.atSite.has(item)),
    wrongReceipts: those(
      (entry) => !!postIdOf(entry) && !atSite.get(entry.item)?.some(({ id }) => id === postIdOf(entry)),
    ),
    hiddenBySuccess: [
      ...those(({ status, run }) => isTrouble(status) && run.record.status === 'success'),
      ...inSight(({ record }) => record.status === 'success'),
    ],
    outOfSight: those(({ item, status, run }) => status === 'unknown' && !run.inSight.includes(item)),
    neverPosted: items.filter((name) => !atSite.has(name)),
    settledByCheck: those(({ value }) => value?.from === 'check'),
    storedInDoubt: storedAmong(({ doubted }) => doubted),
    storedAndUnknown: storedAmong(({ inSight }) => inSight),
    storedAndSettledByHand: storedAmong(({ byHand }) => byHand),
    unknown: inSight(() => true),
    unknownAtSite: inSight((run, item) => run.atSite.has(item)),
    unknownWithoutOnce: inSight(({ style }) => style.startsWith('plain')),
    unknownDespiteCheck: inSight(({ style }) => style.startsWith('checked')),
  };
}

export function expectNeverTwiceNeverLost(result: Tally): void {
  expect(result).toMatchObject({
    duplicates: [],
    strays: [],
    unreportedLosses: [],
    falselyDone: [],
    wrongReceipts: [],
    hiddenBySuccess: [],
    outOfSight: [],
    neverPosted: [],
  });
}

/** An `idempotent` step is repeated until it is confirmed, so each post that was stored and not confirmed is there again. */
export function expectDuplicates({ faults, duplicates }: Tally): void {
  const unconfirmed = faults.filter(
    ({ kind, moment }) => moment === 'stored' && ['cut', 'reused', 'silence', 'gateway', 'late'].includes(kind),
  );
  expect(unconfirmed).not.toEqual([]);
  expect(duplicates.length).toBeGreaterThanOrEqual(unconfirmed.length);
}
