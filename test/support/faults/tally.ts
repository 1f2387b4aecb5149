import { expect } from 'vitest';
import type { RunRecord } from '../../../src/protocol/run.ts';
import type { Post } from './board.ts';
import type { Fault } from './deck.ts';
import type { Item } from './definition.ts';

export interface FinishedRun {
  items: Item[];
  record: RunRecord;
  /** The items that its site held when it ended. */
  atSite: Set<string>;
}

/** An entry of a run's `items.posts`. The status `duplicate` means skipped, as done by an earlier run. */
interface Told {
  key: string;
  status: string;
  value: { id?: string; from?: string } | null;
}

export type Tally = ReturnType<typeof tally>;

/** Sets what the runs told against what the site holds. The lists name items. */
export function tally(faults: Fault[], runs: FinishedRun[], posts: Post[]) {
  const items = [...new Set(runs.flatMap((run) => run.items.map(({ name }) => name)))];
  const checked = new Set(runs.flatMap((run) => run.items.filter((item) => item.checked).map(({ name }) => name)));
  const told = runs.flatMap((run) => (run.record.output as unknown as Told[]).map((item) => ({ ...item, run })));
  const lastStatus = new Map(told.map(({ key, status }) => [key, status]));
  const atSite = new Set(posts.map(({ name }) => name));
  const isTrouble = (status?: string) => status === 'failed' || status === 'unknown';
  const those = (test: (item: (typeof told)[number]) => boolean) => [
    ...new Set(told.filter(test).map(({ key }) => key)),
  ];
  const ended = (status: string) => items.filter((name) => lastStatus.get(name) === status);

  return {
    faults,
    runs: runs.length,
    items,
    posts: posts.length,
    duplicates: posts.filter((post) => posts.find(({ name }) => name === post.name) !== post).map(({ name }) => name),
    // Each run is held to this by itself, or a later one would cover up for it.
    unreportedLosses: runs.flatMap((run) => {
      const reported = told.filter((item) => item.run === run && isTrouble(item.status)).map(({ key }) => key);
      return run.items.map(({ name }) => name).filter((name) => !run.atSite.has(name) && !reported.includes(name));
    }),
    falselyDone: those(({ key, status, run }) => ['done', 'duplicate'].includes(status) && !run.atSite.has(key)),
    wrongReceipts: those(
      ({ key, value }) => !!value?.from && !posts.some(({ id, name }) => id === value.id && name === key),
    ),
    hiddenBySuccess: those(({ status, run }) => isTrouble(status) && run.record.status === 'success'),
    settledByCheck: those(({ value }) => value?.from === 'check'),
    unknown: ended('unknown'),
    unknownAtSite: ended('unknown').filter((name) => atSite.has(name)),
    unknownDespiteCheck: ended('unknown').filter((name) => checked.has(name)),
    failed: ended('failed'),
  };
}

export function expectNeverTwiceNeverLost(result: Tally): void {
  expect(result).toMatchObject({
    duplicates: [],
    unreportedLosses: [],
    falselyDone: [],
    wrongReceipts: [],
    hiddenBySuccess: [],
    // The last run met no fault, so it had to get through all that was not in doubt.
    failed: [],
  });
}

/** A plain step goes on until it gets an answer, so each post that was stored without one must be there again. */
export function expectDuplicates({ faults, duplicates }: Tally): void {
  const unanswered = faults.filter(({ kind, moment }) => moment === 'stored' && (kind === 'cut' || kind === 'silence'));
  expect(unanswered).not.toEqual([]);
  expect(duplicates.length).toBeGreaterThanOrEqual(unanswered.length);
}
