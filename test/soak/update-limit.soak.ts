/** @module-tag soak */
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { reserveSlot } from '../../src/project/temporal/ledger.ts';
import { connectTo } from '../../src/project/temporal/temporal.ts';
import { freePort } from '../support/chrome.ts';
import { eventually } from '../support/eventually.ts';
import { TestProject } from '../support/project.ts';
import { startSite } from '../support/site.ts';

const RACERS = 30;
/** Longer than Temporal's client goes on trying by itself. */
const WITHOUT_WORKER_MS = 55_000;

test("a server that takes 10 updates in flight, as Temporal Cloud does, loses nobody's change", async () => {
  const [port, metricsPort] = [await freePort(), await freePort()];
  const address = `127.0.0.1:${port}`;
  const project = new TestProject({ env: { TEMPORAL_ADDRESS: address } });
  const site = await startSite({ '/post': { json: {} } });
  onTestFinished(async () => void (await Promise.all([project.close(), site.close()])));
  project.start(process.env.PAWL_TEMPORAL_BIN!, [
    ...`server start-dev --headless --ip 127.0.0.1 --port ${port} --metrics-port ${metricsPort}`.split(' '),
    ...['--dynamic-config-value', 'history.maxInFlightUpdates=10'],
    ...['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
  ]);
  const server = { connection: { address }, namespace: 'default', ledgerNamespace: 'default', embedded: false };
  const temporal = await eventually(() => connectTo(project, server));
  onTestFinished(() => temporal.close());

  const limit = { name: 'posts', max: RACERS, perMs: 3_600_000, gapMs: 0, maxWaitMs: 0 };
  const reserve = (token: string) => reserveSlot(temporal, { limit, token });
  const slots = Promise.allSettled(Array.from({ length: RACERS }, (_, index) => reserve(`${index}`)));
  await sleep(WITHOUT_WORKER_MS);
  const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  expect(metrics).toMatch(/workflow_update_request_rate_limited\S* [1-9]/);

  const post = { http: { url: `${site.url}/post`, json: {} }, once: { key: 'the-post' } };
  project.define({ id: 'race', concurrency: RACERS, steps: [post] });
  await project.up();
  expect(await slots).toMatchObject(Array(RACERS).fill({ value: { reserved: true } }));
  expect(await reserve('one too many')).toMatchObject({ reserved: false });

  const run = (_: unknown, index: number) =>
    temporal.client.workflow.execute('race', { taskQueue: 'pawl', workflowId: `race/${index}` });
  const records = await Promise.all(Array.from({ length: RACERS }, run));
  expect(records.map(({ status, error }) => error ?? status)).toEqual(Array(RACERS).fill('success'));
  expect(site.received()).toHaveLength(1);
});
