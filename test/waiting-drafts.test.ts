// Schedules, daemons and `run-due` go on beside a run whose drafts wait.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Pawl } from '../dist/client/index.js';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const launch = { env: project.env, cwd: project.root };
const slowly = { intervalMs: 300 };
let site: Site;

beforeAll(async () => {
  site = await startSite({ '*': {} });
  await project.up();
});
afterAll(() => Promise.all([pawl.close(), project.close(), site.close()]));

/** Drafts an answer to each new item of the list that it yields, two at most. */
function defineDrafter(id: string, more: object): string[] {
  const list = ['a'];
  site.on(`/${id}/list`, () => ({ json: list }));
  const steps = [
    { id: 'ok', approve: { text: '{{ item }}' } },
    { http: { url: `${site.url}/${id}/posts/{{ steps.ok.text }}`, method: 'POST' } },
  ];
  const each = { each: '{{ steps.list.json }}', dedup: { store: id, key: '{{ item }}' }, limit: 2, steps };
  project.define({ id, ...more, steps: [{ id: 'list', http: { url: `${site.url}/${id}/list` } }, each] });
  return list;
}

const draftsOf = async (id: string) => (await pawl.inbox()).filter(({ workflow }) => workflow === id);
const untilDrafts = (id: string, texts: string[]) =>
  eventually(async () => expect((await draftsOf(id)).map(({ text }) => text).sort()).toEqual(texts), slowly);
const postsOf = (id: string) => site.received(`/${id}/posts/*`).map(({ path }) => path.at(-1));

async function expectToGoOn(id: string, list: string[]) {
  await untilDrafts(id, ['a']);
  list.push('b', 'c');
  await untilDrafts(id, ['a', 'b']);
  const looks = site.received(`/${id}/list`).length;
  await eventually(() => site.received(`/${id}/list`).length >= looks + 2);
  await untilDrafts(id, ['a', 'b']);
  expect(await pawl.summary()).not.toMatch(new RegExp(`\`${id}\` (skips|starts no)`));

  await pawl.approve((await draftsOf(id)).find(({ text }) => text === 'a')!);
  await untilDrafts(id, ['b', 'c']);
  expect(postsOf(id)).toEqual(['a']);
  await pawl.stop(id);
}

test.concurrent('a schedule sees new items, up to the limit', async () => {
  const list = defineDrafter('slots', { schedule: { every: '1s' } });
  await pawl.schedules.apply(['slots']);
  await expectToGoOn('slots', list);
  await pawl.schedules.remove('slots');
});

test.concurrent('so does a daemon, and its command shows each cycle', async () => {
  const list = defineDrafter('cycles', { concurrency: 1 });
  const daemon = project.spawn(['daemon', 'cycles', '--interval', '0.01']);
  await daemon.printed('Cycle 1 done: waiting');
  await expectToGoOn('cycles', list);
  expect((await daemon.done).code).toBe(0);
});

test.concurrent('a daemon whose run waits outside any item is held up, and summary says so', async () => {
  project.define({ id: 'held', steps: [{ approve: { text: 'Go on?' } }] });
  await pawl.daemon('held', { ...launch, intervalMs: 1 });
  await eventually(async () => expect(await pawl.summary()).toContain('`held` starts no cycle'), slowly);
  expect(await draftsOf('held')).toHaveLength(1);
  await pawl.stop('held');
});

test.concurrent('run-due leaves runs that wait, and runs none of them twice in a day', async () => {
  defineDrafter('due-a', { schedule: 'daily' });
  project.define({ id: 'due-b', schedule: 'daily', steps: [{ approve: { text: 'Go on?' } }] });
  project.define({ id: 'due-c', schedule: 'daily', steps: [{ return: 1 }] });
  const { code, json } = await project.pawl(['run-due']);
  expect([code, json.results.map(({ status }) => status)]).toEqual([0, ['waiting', 'waiting', 'success']]);
  // It is the day that keeps "due-a" from running, and not its open run.
  const reasons = (await pawl.daily()).map(({ skipped }) => skipped);
  expect(reasons).toEqual(['already ran today', 'already running', 'already ran today']);

  await pawl.approve((await draftsOf('due-a'))[0]!);
  expect([(await pawl.wait(json.results[0].runId)).status, postsOf('due-a')]).toEqual(['success', ['a']]);
});

test.concurrent.for(['slot', 'cycle'])('a %s is a new occasion after an unknown effect', async (kind) => {
  const id = `after-${kind}`;
  const posts = () => site.received(`/${id}`).length;
  site.on(`/${id}`, () => (posts() === 1 ? { status: 502 } : {}));
  const steps = [{ http: { url: `${site.url}/${id}`, method: 'POST' } }];
  project.define({ id, steps });
  expect(await pawl.run(id, launch)).toMatchObject({ reason: 'unknown-effect' });
  await expect(pawl.run(id, launch)).rejects.toThrow('unknown');

  if (kind === 'cycle') await pawl.daemon(id, launch);
  else {
    project.define({ id, schedule: { every: '1s' }, steps });
    await pawl.schedules.apply([id]);
  }
  await eventually(() => posts() > 1);
  await pawl.stop(id);
});
