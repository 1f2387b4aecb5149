import { existsSync, rmSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';

const project = new TestProject({ ownProcesses: 'once' });
afterAll(() => project.close());

const pawl = (...args: string[]) => project.pawl(args);
const defineParked = (id: string) => project.define({ id, steps: [{ wait: { signal: 'go' } }] });

test('the starter runs, and its record, log and history can be looked up', async () => {
  await pawl('new', 'hello');
  const run = await pawl('run', 'hello', '--set', 'who=007');
  expect(run.code).toBe(0);
  expect(run.json).toMatchObject({
    id: 'hello',
    status: 'success',
    output: { greeting: expect.stringContaining('007') },
  });
  expect(run.stderr).toContain('greet');

  const { runId } = run.json;
  const [show, logs, history, list] = await Promise.all([
    pawl('show', runId),
    pawl('logs', 'hello'),
    pawl('history', '--id', 'hello'),
    pawl('list'),
  ]);
  expect(show.json).toEqual(run.json);
  expect(logs.json).toContainEqual(expect.objectContaining({ event: 'finished', step: 'greet' }));
  expect(history.json).toEqual([run.json]);
  expect(list.json).toMatchObject([{ id: 'hello', runCount: 1, lastResult: 'success' }]);
});

test('a file outside the catalog runs by its path, with config, input and the environment of the call', async () => {
  project.write('drafts/echo.json', {
    id: 'echo',
    config: { site: { max: 1, name: 'a' } },
    steps: [{ id: 'env', exec: ['printenv', 'CALLER'] }],
    result: { config: '{{ config }}', input: '{{ input }}', caller: '{{ steps.env.stdout }}' },
  });
  const args = ['run', 'echo.json', '--config', '{"site": {"name": "b"}}', '--set', 'site.max=2', '-i', '$(x) {{ y }}'];
  const { json } = await project.pawl(args, { cwd: 'drafts', env: { CALLER: 'me' } });
  expect(json.output).toEqual({
    config: { site: { max: 2, name: 'b' } },
    input: '$(x) {{ y }}',
    caller: expect.stringMatching(/^me/),
  });
});

test('a failed run exits 1, and its escape codes are not passed on', async () => {
  project.define({ id: 'noisy', steps: [{ shell: "printf '\\033[2J\\033]0;title\\007boom\\n' >&2; exit 4" }] });
  const { code, json, stderr } = await pawl('run', 'noisy');
  expect({ code, status: json.status }).toEqual({ code: 1, status: 'failed' });
  expect(stderr).toContain('boom');
  expect(stderr).not.toContain('\x1b');
  expect((await pawl('summary')).stdout).toMatch(/Needs attention\n- `noisy` last ended failed/);
});

test('a dry run says what it would do, and leaves its key to the real run', async () => {
  project.define({ id: 'touch', steps: [{ exec: ['touch', project.path('touched')] }] });
  const dry = await pawl('run', 'touch', '--dry-run', '--key', 'k');
  expect(dry.json).toMatchObject({ status: 'success', dryRun: true });
  expect(dry.stderr).toContain('touched');
  expect(existsSync(project.path('touched'))).toBe(false);

  await pawl('run', 'touch', '--key', 'k');
  expect(existsSync(project.path('touched'))).toBe(true);
});

test('stop holds from idle until reset, and a key that was refused starts afresh', async () => {
  project.define({ id: 'held', steps: [{ set: { ran: true } }] });
  expect((await pawl('stop', 'held')).code).toBe(0);
  const refused = await pawl('run', 'held', '--key', 'monday');
  expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('reset') });
  expect((await pawl('status', 'held')).json.state).toMatchObject({ status: 'stopped', runCount: 0 });

  expect((await pawl('reset', 'held')).code).toBe(0);
  expect((await pawl('run', 'held', '--key', 'monday')).json).toMatchObject({
    runId: 'held/monday',
    status: 'success',
  });
  expect((await pawl('reset', 'held')).code).toBe(1);
});

test('an open run is shown, guards its file, outlives it and takes a signal', async () => {
  const file = project.define({
    id: 'parked',
    concurrency: 1,
    steps: [
      { id: 'go', wait: { signal: 'go' } },
      { id: 'last', exec: ['true'] },
    ],
    result: '{{ steps.go }}',
  });
  const { runId } = (await pawl('start', 'parked')).json;
  const [second, deletion] = await Promise.all([pawl('start', 'parked'), pawl('delete', 'parked')]);
  expect(second.code).toBe(1);
  expect(deletion).toMatchObject({ code: 1, stderr: expect.stringContaining(runId) });

  rmSync(file);
  await eventually(async () =>
    expect((await pawl('status')).json.parked).toMatchObject({
      file: null,
      state: { status: 'running' },
      running: [{ runId, active: [{ doing: expect.stringContaining('go') }] }],
    }),
  );

  const logs = pawl('logs', runId, '-f');
  expect((await pawl('signal', runId, 'go', '{"n": 1}')).code).toBe(0);
  expect(await pawl('wait', runId)).toMatchObject({ code: 0, json: { output: { n: 1 } } });
  expect((await logs).json).toContainEqual(expect.objectContaining({ event: 'finished', step: 'last' }));
  expect(await pawl('signal', runId, 'go')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already ended'),
  });
});

test('stop with a run id ends that run and leaves the workflow idle', async () => {
  defineParked('one-of');
  const { runId } = (await pawl('start', 'one-of')).json;
  await pawl('stop', runId);
  expect(await pawl('wait', runId)).toMatchObject({ code: 3, json: { reason: 'stopped' } });
  expect((await pawl('status', 'one-of')).json.state.status).toBe('idle');
});

test('Ctrl-C stops the run, and a second one does not wait for its script', async () => {
  const steps = [{ shell: 'echo asleep >&2; sleep 600', idempotent: true }, { write: { path: 'after', text: 'x' } }];
  project.define({ id: 'sleeper', steps });
  const run = project.spawn(['run', 'sleeper']);
  await run.printed('│ shell');
  run.child.kill('SIGINT');
  await run.printed('Ctrl-C again');
  run.child.kill('SIGINT');

  expect(await run.done).toMatchObject({
    code: 3,
    json: { reason: 'stopped' },
    stderr: expect.stringContaining('now.'),
  });
  expect(existsSync(project.path('after'))).toBe(false);
  expect((await pawl('status', 'sleeper')).json.state.status).toBe('idle');
});

test('status tells who holds a browser profile and who waits for it', async () => {
  project.write('config/browser-targets.json', { targets: { site: { cdpPort: 1, profile: project.path('profile') } } });
  project.write('workflows/hold.sh', '#!/bin/sh\necho holding >&2; exec sleep 600\n');
  project.define({ id: 'hog', platform: 'site', executor: 'hold.sh', concurrency: 2 });
  const first = project.spawn(['run', 'hog', '--key', '1']);
  await first.printed('holding');
  await pawl('start', 'hog', '--key', '2');
  await eventually(async () =>
    expect((await pawl('status', 'hog')).json.browsers).toMatchObject([
      { platform: 'site', holder: 'hog/1', waiting: ['hog/2'] },
    ]),
  );

  expect((await pawl('stop', 'hog', '--now')).json.stopping).toEqual(['hog/1', 'hog/2']);
  expect((await first.done).code).toBe(3);
});

test('run outlasts a killed server and worker', async () => {
  defineParked('patient');
  const run = project.spawn(['run', 'patient', '--key', 'k']);
  await run.printed('… ');
  await project.kill('server', 'worker');
  await pawl('signal', 'patient/k', 'go', '"late"');
  expect(await run.done).toMatchObject({ code: 0, json: { output: 'late' } });
});
