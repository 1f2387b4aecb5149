import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Pawl } from '../dist/client/index.js';
import { packageRoot } from '../src/project/folder/build.ts';
import { listSummaries } from '../src/project/temporal/schedules.ts';
import { isIdle } from './support/daemon.ts';
import { eventually } from './support/eventually.ts';
import { signal } from './support/processes.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';

const WEEK_MS = 7 * 86_400_000;
const project = new TestProject({ env: { TZ: 'UTC' } });
const pawl = new Pawl({ project: project.root });
let site: Site;

beforeAll(async () => {
  site = await startSite({ '*': {} });
  await project.up();
});
afterEach(async () => {
  rmSync(project.path('definitions'), { recursive: true, force: true });
  if (await project.status()) await pawl.schedules.apply();
});
afterAll(() => Promise.all([pawl.close(), project.close(), site.close()]));

const visit = (path: string, method = 'POST') => ({ http: { url: `${site.url}${path}`, method } });
const define = (id: string, schedule: unknown) => project.define({ id, schedule, steps: [visit(`/${id}`)] });
const scheduleOf = async (id: string) => (await pawl.schedules.list()).find((each) => each.id === id)!;
const changesOf = (changes: any[]) => Object.fromEntries(changes.map(({ id, change }) => [id, change]));
const slotOf = (runId: string) => Date.parse(runId.split('/scheduled-')[1]!);

test('apply shows what it changes, and removes only the schedules that are surely unwanted', async () => {
  for (const id of ['kept', 'moved', 'gone', 'marred']) define(id, { cron: '0 0 1 1 *', timezone: 'UTC' });
  define('labelled', 'manual');
  const created = { gone: 'created', kept: 'created', labelled: 'skipped', marred: 'created', moved: 'created' };
  expect(changesOf(await pawl.schedules.apply([], { dryRun: true }))).toEqual(created);
  expect(await pawl.schedules.list()).toEqual([]);
  expect(changesOf(await pawl.schedules.apply())).toEqual(created);
  expect(await pawl.schedules.pause('moved')).toMatchObject({ state: 'paused', next: [] });
  await eventually(async () => !(await isIdle(project)));

  define('moved', { cron: '0 9 2 1 *', timezone: 'Asia/Tokyo' });
  define('marred', '61 * * * *');
  rmSync(project.path('definitions/gone.json'));
  await eventually(async () => expect(await scheduleOf('gone')).toMatchObject({ outdated: true }));
  const { code, json } = await project.pawl(['schedule', 'apply']);
  expect([code, json]).toMatchObject([
    2,
    [
      { id: 'gone', change: 'removed' },
      { id: 'kept', change: 'unchanged' },
      { id: 'labelled', change: 'skipped' },
      { id: 'marred', change: 'skipped', reason: expect.stringContaining('not a valid cron string') },
      { id: 'moved', change: 'updated', from: '0 0 1 1 * in UTC', to: '0 9 2 1 * in Asia/Tokyo' },
    ],
  ]);
  expect((await pawl.schedules.list()).map(({ id, state }) => `${id} ${state}`)).toEqual([
    'kept active',
    'marred active',
    'moved paused',
  ]);

  const { next } = await pawl.schedules.resume('moved');
  expect(next.map((time) => time.slice(4))).toEqual(Array(3).fill('-01-02T00:00:00.000Z'));
  await eventually(async () => expect((await pawl.status('moved')).nextRunAt).toBe(next[0]));
  await pawl.schedules.remove('kept');
  await expect(pawl.schedules.pause('kept')).rejects.toMatchObject({ code: 'not-found' });
});

test("a bare apply schedules nothing that came with pawl or with LocoAgent's labels", async () => {
  cpSync(join(packageRoot, 'definitions'), project.path('definitions'), { recursive: true });
  project.write('workflows/executors/old.mjs', '');
  project.write('workflows/old.json', { id: 'old', schedule: 'weekly', executor: 'executors/old.mjs' });
  onTestFinished(() => rmSync(project.path('workflows/old.json')));
  expect(await pawl.daily()).toEqual([]);
  expect(await pawl.schedules.apply([], { dryRun: true })).toMatchObject([{ id: 'old', change: 'skipped' }]);
  expect(changesOf(await pawl.schedules.apply(['old']))).toEqual({ old: 'created' });
  expect(changesOf(await pawl.schedules.apply())).toEqual({ old: 'unchanged' });
  await pawl.schedules.remove('old');
});

test('where the clocks change, a daily time fires once on each local day', async () => {
  const { client, namespace } = await project.connect();
  const year = new Date().getUTCFullYear() + 1;
  const seconds = (time: number): any => ({ seconds: time / 1000 });
  const cases = [
    ['30 1', 'America/New_York', []],
    ['30 2', 'America/New_York', ['03:30']],
    ['0 2', 'Europe/Paris', ['03:00']],
    ['30 1', 'Europe/Paris', []],
    ['0 0', 'America/Santiago', ['01:00']],
    ['30 23', 'America/Santiago', []],
    ['45 1', 'Australia/Lord_Howe', []],
  ] as const;
  for (const [index, [time, timezone]] of cases.entries()) define(`dst${index}`, { cron: `${time} * * *`, timezone });
  await pawl.schedules.apply();

  for (const [index, [time, timeZone, moved]] of cases.entries()) {
    const { startTime } = await client.workflowService.listScheduleMatchingTimes({
      namespace,
      scheduleId: `pawl:schedule/dst${index}`,
      startTime: seconds(Date.UTC(year - 1, 11, 30)),
      endTime: seconds(Date.UTC(year + 1, 0, 3)),
    });
    const clocks = startTime
      .map((each) => new Date(Number(each.seconds) * 1000).toLocaleString('sv', { timeZone }))
      .filter((clock) => clock.startsWith(String(year)));
    const days = (Date.UTC(year + 1, 0) - Date.UTC(year, 0)) / 86_400_000;
    const written = time.replace(/(\d+) (\d+)/, (_, minute, hour) => `${hour.padStart(2, 0)}:${minute.padStart(2, 0)}`);
    const others = clocks.map((clock) => clock.slice(11, 16)).filter((clock) => clock !== written);
    const seen = [clocks.length, new Set(clocks.map((clock) => clock.slice(0, 10))).size, others];
    expect(seen, `${time} in ${timeZone}`).toEqual([days, days, moved]);
  }
});

test('a schedule as 0.1.0 stored it is renewed without `apply`, and keeps its pause', async () => {
  const timing = { cron: '30 2 * * *', timezone: 'America/New_York' };
  define('old', timing);
  const temporal = await project.connect();
  const handle = await temporal.client.schedule.create({
    scheduleId: 'pawl:schedule/old',
    spec: { calendars: [{ hour: 2, minute: 30 }], timezone: timing.timezone },
    action: { type: 'startWorkflow', workflowType: 'old', taskQueue: 'pawl', memo: { 'pawl:timing': timing } },
    state: { paused: true },
  });
  await eventually(async () => (await listSummaries(temporal)).has('old'));
  await project.kill('worker');
  await eventually(async () => expect((await handle.describe()).spec.intervals).not.toEqual([]), { intervalMs: 300 });
  expect(await scheduleOf('old')).toMatchObject({ timing, state: 'paused', outdated: false });
});

test('summary says what will really fire', async () => {
  const said = () => pawl.summary();
  define('yearly', '0 0 1 1 *');
  expect(await said()).toMatch(/`yearly`.*\(unapplied\).*nothing will fire until `pawl schedule apply yearly`/s);
  await pawl.schedules.apply();
  expect(await said()).not.toContain('nothing will fire');
  define('yearly', '0 0 2 2 *');
  expect(await said()).toContain('0 0 1 1 * in UTC (as last applied');
  await pawl.schedules.pause('yearly');
  expect(await said()).toContain('nothing will fire until `pawl schedule resume yearly`');
  await pawl.schedules.remove('yearly');
  define('yearly', 'now and then');
  expect(await said()).toContain('a label: nothing will fire');
});

test('a slot is skipped while a run is open, and a stopped workflow starts none until reset', async () => {
  project.define({ id: 'parks', schedule: { every: '1s' }, steps: [visit('/parks'), { wait: { signal: 'never' } }] });
  await pawl.schedules.apply();
  await site.arrived('/parks');
  await eventually(async () => (await scheduleOf('parks')).skipped >= 2, { intervalMs: 300 });
  expect(await pawl.summary()).toMatch(/`parks` skips every slot .*parks\/scheduled-.*\d slots skipped/s);
  await pawl.stop('parks');
  const slots = (await project.connect()).client.schedule.getHandle('pawl:schedule/parks');
  await eventually(async () => (await slots.describe()).info.numActionsTaken >= 3, { intervalMs: 300 });
  await pawl.schedules.pause('parks');
  await eventually(async () => {
    const { numActionsTaken, numActionsSkippedOverlap } = (await slots.describe()).info;
    const skipped = numActionsSkippedOverlap + numActionsTaken - 1;
    expect(await scheduleOf('parks')).toMatchObject({ state: 'stopped', next: [], fired: 1, skipped });
  });
  expect(await pawl.status('parks')).toMatchObject({ nextRunAt: null, state: { status: 'stopped', runCount: 1 } });
  expect(site.received('/parks')).toHaveLength(1);

  await pawl.schedules.remove('parks');
  await pawl.reset('parks');
  await pawl.schedules.apply();
  await eventually(() => site.received('/parks').length === 2);
  await eventually(async () => (await scheduleOf('parks')).fired === 1);
  await pawl.stop('parks');
});

test('suspended across six slots, it makes up for them with one run and counts the rest', async () => {
  define('sleeper', { every: '1s' });
  await Promise.all([pawl.schedules.apply(), pawl.schedules.apply(), project.up()]);
  await site.arrived('/sleeper');
  const { supervisorPid, serverPid, workerPid } = (await project.status())!;
  const pids = [serverPid!, workerPid!, supervisorPid];
  for (const pid of pids) signal(pid, 'SIGSTOP');
  const asleep = Date.now();
  await sleep(6100);
  const awake = Date.now();
  for (const pid of pids) signal(pid, 'SIGCONT');

  const runs = await eventually(
    async () => {
      const history = await pawl.history('sleeper');
      return history.some(({ runId }) => slotOf(runId) > awake) && history;
    },
    { intervalMs: 300 },
  );
  const missed = runs.filter(({ runId }) => slotOf(runId) > asleep && slotOf(runId) < awake);
  // A run that the suspension caught may be the one.
  const caught = runs.filter(
    ({ runId, finishedAt }) => slotOf(runId) <= asleep && Date.parse(finishedAt) > asleep - 1000,
  );
  expect(caught.length > 0 ? [0, 1] : [1]).toContain(missed.length);
  expect(new Set(runs.map(({ runId }) => runId)).size).toBe(runs.length);
  expect((await scheduleOf('sleeper')).skipped).toBeGreaterThanOrEqual(5);
});

test('after kill -9 of everything, the open run ends, the next slot fires, and weekly times hold', async () => {
  const weekly = (id: string, day: number) =>
    define(id, { cron: `15 9 * * ${(new Date().getUTCDay() + day) % 7}`, timezone: 'UTC' });
  const ids = ['first', 'second', 'third'];
  for (const [index, id] of ids.entries()) weekly(id, index + 2);
  site.on('/three/2', () => (site.received('/three/2').length === 1 ? 'hold' : {}));
  project.define({
    id: 'three',
    schedule: { every: '1s' },
    steps: [1, 2, 3].map((step) => visit(`/three/${step}`, 'PUT')),
  });
  await pawl.schedules.apply();
  const shown = () => Promise.all(ids.map(async (id) => Date.parse((await scheduleOf(id)).next[0]!)));
  const before = await shown();
  await site.arrived('/three/2');

  await project.kill('supervisor', 'server', 'worker');
  await project.up();
  await eventually(() => site.received('/three/1').length >= 2);
  await pawl.schedules.pause('three');
  expect(
    site
      .received('/three/*')
      .map(({ path }) => path.at(-1))
      .join(''),
  ).toMatch(/^12231/);

  weekly('second', 5);
  await pawl.schedules.apply();
  const after = await shown();
  expect(after).toEqual([before[0], before[1]! + 2 * 86_400_000, before[2]]);
  // Rather than wait for a week, have Temporal play the last one.
  const { client } = await project.connect();
  const lastWeek = { start: new Date(Date.now() - WEEK_MS), end: new Date(), overlap: 'BUFFER_ALL' } as const;
  for (const id of ids) await client.schedule.getHandle(`pawl:schedule/${id}`).backfill(lastWeek);
  await eventually(
    async () => {
      const slots = await Promise.all(
        ids.map(async (id) => (await pawl.history(id)).map(({ runId }) => slotOf(runId))),
      );
      expect(slots).toEqual(after.map((time) => [time - WEEK_MS]));
    },
    { intervalMs: 300 },
  );
});

test('the command that `up --at-login` writes stays in the foreground, and SIGTERM takes pawl down', async () => {
  const { service } = (await project.pawl(['up', '--at-login'])).json;
  expect(service.startsWith(project.home)).toBe(true);
  const text = readFileSync(service, 'utf8');
  const command = /^ExecStart=(.*)|<array>([\s\S]*)<\/array>/m.exec(text)![0];
  const [program, ...args] = [...command.matchAll(/"(.*?)"|<string>(.*?)</g)].map((match) => (match[1] ?? match[2])!);
  const foreground = project.start(program!, args, { cwd: '/' });
  await foreground.printed('workerPid');
  foreground.child.kill('SIGTERM');
  expect([(await foreground.done).code, await project.status()]).toEqual([0, undefined]);
  expect((await project.pawl(['down', '--at-login'])).stderr).toContain(`Removed ${service}`);
});
