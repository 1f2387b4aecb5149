import { existsSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadValue, storeValue } from '../src/project/temporal/stored-values.ts';
import { connect } from '../src/project/temporal/temporal.ts';
import { prune } from '../src/worker/housekeeping/prune.ts';
import { type Fleet, shareRuns, startFleet } from './support/fleet.ts';

const RUNS = 24;

let fleet: Fleet;
beforeAll(async () => {
  fleet = await startFleet();
});
afterAll(() => fleet?.close());

test('two workers share runs, and all finish although one is killed', async () => {
  await shareRuns(fleet, RUNS);
  expect(await fleet.laptop.status()).toBeUndefined();
});

test("a worker serves the SDK's metrics and its count of runs", async () => {
  const metrics = await (await fetch(`http://127.0.0.1:${fleet.metricsPort}/metrics`)).text();
  expect(metrics).toMatch(/^temporal_workflow_completed\{.*workflow_type="job"/m);
  expect(metrics).toMatch(/^pawl_runs\{.*status="success".*\} [1-9]/m);
});

test('runs on all machines stand in one line for the browser, and are given longer to fall silent', async () => {
  const temporal = await connect(fleet.laptop);
  const leases = new Set<string>();
  for await (const { workflowId } of temporal.client.workflow.list({ query: "WorkflowType = 'pawl:lease'" })) {
    leases.add(workflowId);
  }
  const [{ runId }] = await fleet.pawl.history('job');
  const { events } = await temporal.client.workflow.getHandle(runId).fetchHistory();
  await temporal.close();
  expect(leases.size).toBe(1);
  const scheduled = events!.flatMap((event) => event.activityTaskScheduledEventAttributes ?? []);
  expect(new Set(scheduled.map(({ heartbeatTimeout }) => Number(heartbeatTimeout!.seconds)))).toEqual(new Set([15]));
});

test('a run is retried from a machine that took no part in it', async () => {
  const { pawl, site, laptop } = fleet;
  const { runId, output } = (await pawl.history('job'))[0]!;
  const fetches = site.received('/fetch').length;
  const retried = await pawl.wait((await pawl.retry(runId, { from: 'post' })).runId);
  expect(retried).toMatchObject({ status: 'success', retryOf: runId, output });
  expect(site.received('/fetch')).toHaveLength(fetches);
  expect(existsSync(laptop.path('.pawl/values'))).toBe(false);
});

test.skipIf(!process.env.PAWL_TEST_WEED)(
  'large values lie in S3, and only those that nothing names are pruned',
  async () => {
    const { s3, laptop, pawl } = fleet;
    expect((await s3!.keys()).filter((key) => key.startsWith('v0/ns/fleet/wt/job/')).length).toBeGreaterThan(RUNS);
    const litter = await storeValue(laptop, 'nobody names this');
    expect(await loadValue(laptop, litter)).toBe('nobody names this');

    const temporal = await connect(laptop);
    await prune(laptop, temporal, Date.now() + 100 * 86_400_000).finally(temporal.close);
    await expect(loadValue(laptop, litter)).rejects.toThrow('Cannot use a large value in s3://values');
    for (const { output } of await pawl.history('job')) expect(String(output).length).toBeGreaterThan(16_384);
  },
);

test('a wrong key, platform or metrics port is one clear line', async () => {
  const results = await Promise.all([
    fleet.laptop.pawl(['list'], { env: { TEMPORAL_API_KEY: 'a-wrong-key' } }),
    fleet.desk.pawl(['worker', '--platform', 'y']),
    fleet.desk.pawl(['worker']),
  ]);
  expect(results.map(({ stderr }) => stderr.trim().split('\n'))).toEqual([
    [expect.stringMatching(/Cannot use Temporal at .*unauthorized.*TEMPORAL_API_KEY/i)],
    [expect.stringContaining('Unknown platform "y"')],
    [expect.stringContaining('Cannot serve metrics')],
  ]);
});
