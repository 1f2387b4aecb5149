import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { eventually } from './support/eventually.ts';
import { isAlive, untilGone } from './support/processes.ts';
import { TestProject } from './support/project.ts';
import { startRun, statusOf } from './support/runs.ts';
import { type Site, startSite } from './support/site.ts';

const project = new TestProject();
let site: Site;

const PRELUDE = `
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const root: string = resolve(dirname(fileURLToPath(import.meta.url)), '../..');
const config: Record<string, any> = JSON.parse(process.argv[process.argv.indexOf('--config') + 1]);
const polled = (id: string) => JSON.parse(readFileSync(resolve(root, 'workflows/state.json'), 'utf8')).workflows[id];
const finish = (stepsCompleted: number, stepsTotal: number, more = {}) =>
  console.log(JSON.stringify({ stepsCompleted, stepsTotal, ...more }));
`;

function defineExecutor(id: string, body: string | undefined, more = {}) {
  const executor = `executors/${id}.ts`;
  if (body !== undefined) project.write(`workflows/${executor}`, PRELUDE + body);
  const config = { site: site.url };
  project.write(`workflows/${id}.json`, {
    id,
    name: id,
    description: '',
    schedule: 'daily',
    executor,
    config,
    ...more,
  });
}

const polled = (id: string) => JSON.parse(project.read('workflows/state.json')).workflows[id];

/** Neither pawl nor the file that executors read may claim that it runs. */
async function expectIdle(id: string) {
  expect(await statusOf(project, id)).toMatchObject({ state: { status: 'idle' }, running: [] });
  expect(polled(id)?.status ?? 'idle').toBe('idle');
}

beforeAll(async () => {
  site = await startSite({ '*': 'hold' });
  const x = { cdpPort: 1, profile: project.path('profile'), device: 'ios', proxy: null };
  project.write('config/browser-targets.json', { version: 1, targets: { x } });
  project.write('workflows/state.json', { version: 1, workflows: {} });
  // Every test in this file runs beside these.
  project.write('workflows/cut-short.json', '{"id": "cut-short",\n "executor": ');
  project.write('definitions/misspelt.yaml', 'id: misspelt\nsteps:\n  - shel: echo hi\n');
  await project.up();
});
afterAll(() => Promise.all([project.close(), site.close()]));

describe.concurrent('an executor', () => {
  test('runs to success, in place, with its target and a live state.json', async () => {
    defineExecutor(
      'report',
      `console.error('reporting'); finish(2, 2, { config, cwd: process.cwd(), seen: polled('report') });`,
      { platform: 'x', config: { topic: `it's "$HOME"`, cdpPort: 9, proxy: 'kept' } },
    );
    const { code, json } = await project.pawl(['run', '--id', 'report']);

    expect(json).toMatchObject({ status: 'success', stepsCompleted: 2, stepsTotal: 2 });
    expect(code).toBe(0);
    expect(json.output).toMatchObject({ cwd: project.root, seen: { status: 'running', runCount: 0 } });
    const target = { platform: 'x', cdpPort: 1, profile: project.path('profile'), device: 'ios' };
    expect(json.output.config).toEqual({ topic: `it's "$HOME"`, proxy: 'kept', ...target });
    expect(polled('report')).toMatchObject({ status: 'idle', runCount: 1, lastRun: { status: 'success' } });
    expect((await project.pawl(['logs', 'report'])).stdout).toContain('reporting');
  });

  test('that loops sees stop at its checkpoint, and stays stopped until reset', async () => {
    defineExecutor(
      'loop',
      `let done = 0;
      for (; done < 3 && polled('loop').status !== 'stopped'; done++) await fetch(config.site + '/loop');
      finish(done, 3, { leftByItself: true });`,
    );
    const runId = await startRun(project, ['loop']);
    (await site.arrived('/loop')).reply();
    const second = await site.arrived('/loop', 2);
    expect((await project.pawl(['stop', '--id', 'loop'])).code).toBe(0);
    second.reply();

    expect(await project.pawl(['wait', runId])).toMatchObject({
      code: 3,
      json: { status: 'partial', reason: 'stopped', stepsCompleted: 2, output: { leftByItself: true } },
    });
    expect(await project.pawl(['run', 'loop'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('pawl reset loop'),
    });
    expect((await statusOf(project, 'loop')).state).toMatchObject({ status: 'stopped', runCount: 1 });
    expect(polled('loop').status).toBe('stopped');
    expect(site.received('/loop')).toHaveLength(2);

    site.on('/loop', {});
    expect((await project.pawl(['reset', '--id', 'loop'])).code).toBe(0);
    expect(polled('loop').status).toBe('idle');
    expect((await project.pawl(['run', 'loop'])).json).toMatchObject({ status: 'success', stepsCompleted: 3 });
  });

  test('runs one at a time, and is killed and shown as ended when Temporal terminates its run', async () => {
    defineExecutor('single', `await fetch(config.site + '/single?pid=' + process.pid);`);
    const runId = await startRun(project, ['single']);
    const pid = Number((await site.arrived('/single')).query.pid);
    const refused = await project.pawl(['run', 'single']);
    expect(refused.code).toBe(1);
    expect(refused.stderr).toContain(runId);

    await project.temporal(['workflow', 'terminate', '--workflow-id', runId]);
    await untilGone(pid);
    // No command of pawl's has run since, so the file has followed by itself.
    await eventually(() => expect(polled('single')).toMatchObject({ status: 'idle', runCount: 1 }));
  });
});

describe.concurrent('bad input names its cause and leaves nothing running', () => {
  test.for([
    { id: 'missing', cause: /executors\/missing\.ts/ },
    { id: 'lost', body: 'finish(1, 1);', more: { platform: 'myspace' }, cause: /platform.*myspace/ },
  ])('$id', async ({ id, body, more, cause }) => {
    defineExecutor(id, body, more);
    const { code, stderr } = await project.pawl(['run', id]);
    expect(stderr).toMatch(cause);
    expect(code).toBe(2);

    // Temporal's CLI gets past the checks that `pawl run` makes before it starts anything.
    const started = await project.temporal(['workflow', 'execute', '--type', id, '--task-queue', 'pawl']);
    expect(started.code).toBe(1);
    expect((await statusOf(project, id)).state.lastRun).toMatchObject({
      status: 'failed',
      error: expect.stringMatching(cause),
    });
    await expectIdle(id);
  });

  test.for(['<<garbage>>', 'null'])('%s on the last line', async (line) => {
    const id = `last-${line.replace(/\W/g, '')}`;
    defineExecutor(id, `finish(1, 1); console.log('${line}');`);
    const { json } = await project.pawl(['run', id]);
    expect(json).toMatchObject({ stepsCompleted: 0, stepsTotal: 0 });
    expect(json.warnings).toEqual([expect.stringContaining(`last line is not a JSON object: ${line}`)]);
    await expectIdle(id);
  });

  test('a script that crashes', async () => {
    defineExecutor('crash', `finish(1, 4); console.error('no such account'); process.exitCode = 7;`);
    const { code, json } = await project.pawl(['run', 'crash']);
    expect(json).toMatchObject({ status: 'failed', stepsCompleted: 1, output: { stepsTotal: 4 } });
    expect(json.error).toMatch(/7.*no such account/s);
    expect(code).toBe(1);
    await expectIdle('crash');
  });

  test('a script that hangs and ignores SIGTERM', async () => {
    project.write('workflows/executors/hung.sh', `trap '' TERM; sleep 1000 & echo $$ $! > hung.pids; wait`);
    defineExecutor('hung', undefined, { executor: 'executors/hung.sh', timeout: '5s' });
    const { code, json } = await project.pawl(['run', 'hung']);
    expect(json).toMatchObject({ reason: 'unknown-effect', error: expect.stringContaining('timed out after 5s') });
    expect(code).toBe(3);
    expect(project.read('hung.pids').trim().split(' ').map(Number).map(isAlive)).toEqual([false, false]);
    await expectIdle('hung');
  });

  test('a broken definition, which breaks no command about the others', async () => {
    project.define({ id: 'sound', steps: [{ return: 'fine' }] });
    expect(await project.pawl(['run', 'sound'])).toMatchObject({ code: 0, json: { output: 'fine' } });
    for (const command of ['status', 'summary', 'history sound', 'show sound', 'validate sound']) {
      expect(await project.pawl(command.split(' ')), command).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('sound'),
      });
    }
    const listed = (await project.pawl(['list'])).json.map(({ id, status }: any) => `${id} ${status}`);
    expect(listed).toEqual(expect.arrayContaining(['sound idle', 'cut-short broken', 'misspelt broken']));

    const { code, stderr } = await project.pawl(['run', 'misspelt']);
    expect(stderr).toMatch(/misspelt\.yaml:3.*shell/s);
    expect(code).toBe(2);
  });
});
