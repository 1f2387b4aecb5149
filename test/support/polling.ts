import { expect } from 'vitest';
import type { Pawl } from '../../dist/client/index.js';
import { eventually } from './eventually.ts';
import type { TestProject } from './project.ts';
import type { Site } from './site.ts';

/** Polls a feed each second. Its first run passes over the archive, and `realRuns` more find one item each. */
export async function startPolling(project: TestProject, pawl: Pawl, site: Site, realRuns: number, expects?: string) {
  const feed = ['old-1', 'old-2', 'old-3'];
  site.on('/feed', () => ({ json: feed }));
  project.define({
    id: 'poller',
    schedule: { every: '1s', expect: expects },
    steps: [
      { id: 'feed', http: { url: `${site.url}/feed` } },
      {
        each: '{{ steps.feed.json }}',
        dedup: { store: 'seen', key: '{{ item }}', firstRun: 'skip' },
        steps: [{ http: { url: `${site.url}/posts`, method: 'POST', json: { item: '{{ item }}' } } }],
      },
    ],
    result: 'polled',
  });
  await pawl.schedules.apply(['poller']);
  const recorded = (count: number) => eventually(async () => (await pawl.history('poller')).length === count);
  await recorded(1);
  for (let n = 1; n <= realRuns; n++) {
    feed.push(`new-${n}`);
    await recorded(n + 1);
  }
  expect(site.received('/posts').map(({ json }) => json.item)).toEqual(feed.slice(3));
  return pawl.history('poller');
}

/** Lets the schedule fire until this many of its runs have been quiet, and pauses it. Yields the workflow's state. */
export async function pollUntilQuiet(pawl: Pawl, count: number) {
  const state = async () => (await pawl.status('poller')).state;
  await pawl.schedules.resume('poller');
  const patience = { timeoutMs: 90_000 + count * 10_000, intervalMs: count > 100 ? 5000 : 300 };
  await eventually(async () => ((await state()).quietRuns ?? 0) >= count, patience);
  await pawl.schedules.pause('poller');
  return eventually(async () => {
    // A slot that fired just ahead of the pause may not have begun its run yet.
    const [schedule] = await pawl.schedules.list();
    const last = await state();
    return last.runCount === schedule!.fired && last;
  });
}
