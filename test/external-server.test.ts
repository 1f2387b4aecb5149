import { existsSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { TestProject, type Up } from './support/project.ts';
import { startSite } from './support/site.ts';

/** Its server stands for the external one. Its worker serves only the namespaces that these tests do not use. */
const host = new TestProject();
let server: Up;

beforeAll(async () => {
  server = await host.up();
  for (const name of ['team', 'by-hand']) await host.temporal(['operator', 'namespace', 'create', '-n', name]);
});
afterAll(() => host.close());

function guest(env?: Record<string, string>) {
  const project = new TestProject({ env: { PAWL_TEMPORAL_BIN: undefined, ...env } });
  onTestFinished(() => project.close());
  project.define({ id: 'where', steps: [{ id: 'pwd', exec: ['pwd'] }], result: '{{ steps.pwd.stdout.trim() }}' });
  return project;
}

test('a server named in .env gets the runs, and only a worker is started', async () => {
  const project = guest();
  project.write('.env', `TEMPORAL_ADDRESS=${server.address}\nTEMPORAL_NAMESPACE=team\n`);
  expect((await project.pawl(['list'])).json).toMatchObject([{ id: 'where' }]);
  expect(await project.status()).toBeUndefined();
  expect(await project.up()).toMatchObject({ address: server.address, namespace: 'team', serverPid: null });
  const { json } = await project.pawl(['run', 'where']);
  expect(json).toMatchObject({ status: 'success', output: project.root });
  expect((await host.temporal(['workflow', 'describe', '-n', 'team', '-w', json.runId])).stdout).toContain('COMPLETED');
  expect(existsSync(project.path('.pawl/temporal.db'))).toBe(false);

  project.write('.env', '');
  const refused = await project.pawl(['up'], { env: { PAWL_TEMPORAL_BIN: process.env.PAWL_TEMPORAL_BIN } });
  expect(refused.stderr).toMatch(/serves .*namespace team.*Run `pawl down` to switch/);
});

test("`pawl worker` serves the server of Temporal's config file, with no supervisor", async () => {
  const project = guest();
  const config = `[profile.default]\naddress = "${server.address}"\nnamespace = "by-hand"\n`;
  const worker = project.spawn(['worker'], { env: { TEMPORAL_CONFIG_FILE: project.write('temporal.toml', config) } });
  await worker.printed('The worker is ready');

  const run = await host.temporal([
    'workflow',
    'execute',
    '-n',
    'by-hand',
    '--type',
    'where',
    '-t',
    'pawl',
    '-o',
    'json',
  ]);
  expect(run.json.result).toMatchObject({ status: 'success', output: project.root });
  expect(await project.status()).toBeUndefined();
  worker.child.kill('SIGINT');
  expect((await worker.done).code).toBe(0);
});

test('a missing ledger namespace is named', async () => {
  const project = guest({ TEMPORAL_ADDRESS: server.address, PAWL_LEDGER_NAMESPACE: 'keys' });
  const { code, stderr } = await project.pawl(['up']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('Namespace keys is not found')]);
});

test('an unreachable server gives one line, and nothing is started in its place', async () => {
  const gone = await startSite();
  await gone.close();
  const address = new URL(gone.url).host;
  const project = guest({ TEMPORAL_ADDRESS: address });
  const { code, stderr } = await project.pawl(['up']);
  expect(code).toBe(1);
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(`Cannot use Temporal at ${address}`)]);
  expect(existsSync(project.stateDir)).toBe(false);
});
