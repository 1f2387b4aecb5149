import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { currentBuild } from '../src/project/folder/build.ts';
import { fetchLaunch, handOverLaunch, recallDirectory } from '../src/project/supervisor/launch-context.ts';
import { ask } from '../src/project/supervisor/socket.ts';
import { eventually } from './support/eventually.ts';
import { isAlive, untilGone } from './support/processes.ts';
import { type ProjectOptions, TestProject } from './support/project.ts';

function projectForTest(options?: ProjectOptions) {
  const project = new TestProject({ ...options, ownProcesses: true });
  onTestFinished(() => project.close());
  return project;
}

/** Listens like some other program, and counts who connects. */
async function occupy(port: number) {
  const stranger = { port, connections: 0 };
  const server = createServer((socket) => {
    stranger.connections++;
    socket.destroy();
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  stranger.port = (server.address() as any).port;
  return stranger;
}

const portOf = (address: string) => Number(address.split(':').at(-1));

describe('a project whose path is too long for a socket', () => {
  const project = new TestProject({
    folder: `it's 100% a #1 project? ${'long '.repeat(25)}é`,
    // The server is started exactly as a user's is, without the short cut of support/quick-temporal.ts.
    env: { PAWL_TEMPORAL_BIN: process.env.PAWL_TEST_PLAIN_TEMPORAL },
    ownProcesses: true,
  });
  afterAll(() => project.close());

  const supervisors = () =>
    execFileSync('ps', ['-axww', '-o', 'args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes('supervisor/main.js') && line.includes(project.root.slice(0, -1)));

  async function race() {
    const [first, ...others] = await Promise.all(Array.from({ length: 5 }, () => project.up()));
    for (const other of others) expect(other).toEqual(first);
    await eventually(() => expect(supervisors()).toHaveLength(1));
    return first!;
  }

  test('racing commands start one supervisor, server and worker, in a private folder', async () => {
    const { serverPid, workerPid, temporalUi } = await race();
    const commandOf = (pid: number) => execFileSync('ps', ['-ww', '-o', 'args=', '-p', `${pid}`], { encoding: 'utf8' });
    expect(commandOf(serverPid)).toMatch(/^\S+temporal server start-dev/);
    expect(commandOf(workerPid)).toMatch(/^\S+node .*worker\/main\.js/);
    expect((await fetch(temporalUi)).status).toBe(200);
    expect(statSync(project.stateDir).mode & 0o777).toBe(0o700);
    expect(existsSync(project.path('.pawl/temporal.db'))).toBe(true);
  });

  test('a killed worker is replaced unasked, and a launch context outlives it', async () => {
    const before = await project.up();
    const launch = { env: { SHELL_ONLY: 'é\n"x"' }, cwd: '/somewhere' };
    await handOverLaunch(project, 'run/1', launch);
    await project.kill('worker');
    await eventually(async () => (await project.status())?.workerPid !== undefined);
    expect(await project.status()).toMatchObject({ serverPid: before.serverPid });
    expect(await fetchLaunch(project, 'run/1')).toEqual(launch);
    expect(await fetchLaunch(project, 'run/2')).toBeUndefined();
  });

  test('a killed server comes back on its ports, with its retention, and a connected client goes on', async () => {
    const before = await project.up();
    const { client, namespace, ledgerNamespace } = await project.connect();
    await client.workflow.start('parked', { workflowId: 'parked', taskQueue: 'nobody' });
    await project.kill('server');
    expect((await client.workflow.getHandle('parked').describe()).status.name).toBe('RUNNING');

    const days = async (name: string) => {
      const { config } = await client.workflowService.describeNamespace({ namespace: name });
      return Number(config!.workflowExecutionRetentionTtl!.seconds) / 86_400;
    };
    expect([await days(namespace), await days(ledgerNamespace)]).toEqual([90, 36_500]);
    expect(await project.up()).toEqual({ ...before, serverPid: expect.any(Number) });
  });

  test('a changed build replaces the worker and nothing else', async () => {
    const before = await project.up();
    const build = { ...currentBuild(), id: 'newer' };
    const after = await ask(project, 'up', {
      build,
      stay: false,
      idleMs: 60_000,
      valuesPlace: project.path('.pawl/values'),
    });
    await untilGone(before.workerPid);
    expect(isAlive(after!.workerPid!)).toBe(true);
    expect(after).toMatchObject({ serverPid: before.serverPid, supervisorPid: before.supervisorPid });

    // To this command it is the worker whose build differs.
    expect((await project.pawl(['list'])).code).toBe(0);
    expect((await project.status())!.workerPid).toBe(after!.workerPid);
  });

  test('a command with another PAWL_VALUES_DIR is refused', async () => {
    await project.up();
    const { code, stderr } = await project.pawl(['up'], { env: { PAWL_VALUES_DIR: 'elsewhere' } });
    expect([code, stderr]).toEqual([1, expect.stringContaining('the same PAWL_VALUES_DIR')]);
  });

  test("nothing outlives a killed supervisor, and one successor takes the server's ports again", async () => {
    const before = (await project.status())!;
    await project.kill('supervisor');
    await untilGone(before.serverPid!, before.workerPid!);
    expect(await race()).toMatchObject({ address: before.address, temporalUi: before.temporalUi });
  });

  test("exporting the embedded server's own address changes nothing", async () => {
    const before = await project.up();
    const { json } = await project.pawl(['up'], { env: { TEMPORAL_ADDRESS: `localhost:${portOf(before.address)}` } });
    expect(json).toEqual(before);
  });

  test('down ends everything, and a port taken meanwhile is left to its new owner', async () => {
    const before = await project.up();
    expect((await project.pawl(['down'])).json).toEqual({ stopped: true });
    expect([before.serverPid, before.workerPid].filter(isAlive)).toEqual([]);
    await untilGone(before.supervisorPid);
    expect((await project.pawl(['down'])).json).toEqual({ stopped: false });

    await occupy(portOf(before.address));
    expect((await project.up()).address).not.toBe(before.address);
    const { client } = await project.connect();
    expect((await client.workflow.getHandle('parked').describe()).status.name).toBe('RUNNING');
  });

  test('a connected client is told why the server does not come back, and it does once that is put right', async () => {
    const { client } = await project.connect();
    const database = project.path('.pawl/temporal.db');
    const parts = ['', '-wal', '-shm'].map((ending) => database + ending);
    for (const part of parts) renameSync(part, `${part}.good`);
    project.write(database, 'not a database '.repeat(1000));
    await project.kill('server');

    const failure = await client.workflow
      .getHandle('parked')
      .describe()
      .catch((error) => error);
    expect(failure.cause.details).toContain(`its database ${database} is corrupt`);
    const { code, stderr } = await project.pawl(['up']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('is corrupt')]);
    expect((await project.pawl(['doctor'])).stdout).toMatch(/^XX Temporal server .*is corrupt/m);

    await project.pawl(['down']);
    for (const part of parts) renameSync(`${part}.good`, part);
    await project.up();
    expect((await client.workflow.getHandle('parked').describe()).status.name).toBe('RUNNING');
  });

  test('deleting the state folder ends its processes', async () => {
    const { supervisorPid, serverPid, workerPid } = await project.up();
    rmSync(project.stateDir, { recursive: true, maxRetries: 5 });
    await untilGone(supervisorPid, serverPid, workerPid);
  });
});

test('a port that PAWL_PORT asks for and another program has is reported', async () => {
  const stranger = await occupy(0);
  const { code, stderr } = await projectForTest({ env: { PAWL_PORT: `${stranger.port}` } }).pawl(['up']);
  expect(code).toBe(1);
  expect(stderr).toContain(`port ${stranger.port}, which PAWL_PORT asks for, is taken`);
  if (process.platform === 'linux') expect(stranger.connections).toBe(0);
});

test('a broken temporal program is named, and the next command may name a good one', async () => {
  const project = projectForTest();
  const broken = project.write(
    'temporal',
    '#!/bin/sh\n: > "$0.ran"\nsleep 1\necho "Error: wrong architecture" >&2\nexit 1\n',
  );
  const { code, stderr } = await project.pawl(['up'], { env: { PAWL_TEMPORAL_BIN: broken } });
  expect(code).toBe(1);
  expect(stderr).toContain(`${broken} says "Error: wrong architecture"`);
  // The supervisor tries again by itself, and the next command comes while such a try is under way.
  rmSync(`${broken}.ran`);
  await eventually(() => existsSync(`${broken}.ran`));
  expect(isAlive((await project.up()).serverPid)).toBe(true);
});

test('started on demand, it stays while a run is open and ends when idle', async () => {
  const project = projectForTest({ env: { PAWL_IDLE_MINUTES: '0.01' } });
  project.define({ id: 'waits', steps: [{ wait: { signal: 'go' } }] });
  const { runId } = (await project.pawl(['start', 'waits'])).json;
  const { supervisorPid, serverPid, workerPid } = (await project.status())!;
  await eventually(() => expect(project.read('.pawl/logs/supervisor.log')).toContain('The supervisor stays'));

  expect((await project.pawl(['signal', runId, 'go'])).code).toBe(0);
  await untilGone(supervisorPid, serverPid!, workerPid!);
  expect(project.read('.pawl/logs/supervisor.log').match(/The supervisor (started|stops: idle)/g)).toHaveLength(2);
});

test('down ends an attached run, which can then be looked at without a worker, and go on', async () => {
  const project = projectForTest();
  project.define({ id: 'waits', steps: [{ wait: { signal: 'go' } }] });
  const attached = project.spawn(['run', 'waits', '--key', 'k']);
  await attached.printed('Started');
  const { address } = (await project.status())!;
  await project.pawl(['down']);
  expect(await attached.done).toMatchObject({ code: 1, stderr: expect.stringContaining('`pawl wait waits/k`') });
  expect(await project.status()).toBeUndefined();

  const breaker = project.write(
    `${project.home}/break.cjs`,
    "if (process.argv[1].endsWith('worker/main.js')) process.exit(1);",
  );
  const env = { NODE_OPTIONS: `--require ${breaker}`, TEMPORAL_ADDRESS: address };
  expect((await project.pawl(['list'], { env })).json).toMatchObject([{ id: 'waits', status: 'running' }]);
  const problem = expect.stringContaining('worker cannot start');
  await eventually(async () => expect(await project.status()).toMatchObject({ address, problem }));
  expect((await project.pawl(['logs', 'waits'])).code).toBe(0);

  await project.pawl(['down']);
  await project.pawl(['signal', 'waits/k', 'go']);
  expect((await project.pawl(['wait', 'waits/k'])).json.status).toBe('success');
});

test('without a supervisor, a launch context keeps its directory and drops its environment', async () => {
  const project = projectForTest();
  await handOverLaunch(project, 'run', { env: { NAME: 'value' }, cwd: '/' });
  expect(await fetchLaunch(project, 'run')).toBeUndefined();
  expect(recallDirectory(project, 'run')).toBe('/');
  const files = readdirSync(project.stateDir, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  expect(files.map(({ name }) => name)).toEqual(['cwd']);
});
