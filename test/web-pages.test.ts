import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { TestProject } from './support/project.ts';
import { startRun } from './support/runs.ts';
import { type Site, startSite } from './support/site.ts';

const project = new TestProject();
let site: Site;
let chrome: TestChrome;
let browser: Browser;
let temporalUi: string;
let runId: string;
/** The UI's port and every port of the server's process, each under a name of another site, as after DNS rebinding. */
let doors: { host: string; port: number; name: string }[];

function listenersOf(pid: number) {
  const links = readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return [];
    }
  });
  const rows = readFileSync(`/proc/${pid}/net/tcp`, 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  return rows
    .filter((row) => row[3] === '0A' && links.includes(`socket:[${row[9]}]`))
    .map((row) => row[1]!.split(':') as [string, string])
    .map(([host, port]) => ({ host: Buffer.from(host, 'hex').reverse().join('.'), port: Number.parseInt(port, 16) }));
}

beforeAll(async () => {
  site = await startSite({ '/': { html: '<p>Another site</p>' }, '/post': {} });
  project.define({
    id: 'private',
    steps: [{ wait: { signal: 'go' } }, { http: { url: `${site.url}/post`, method: 'POST' } }],
  });
  const up = await project.up();
  temporalUi = up.temporalUi;
  runId = await startRun(project, ['private']);
  const front = { host: '127.0.0.1', port: Number(new URL(temporalUi).port) };
  const others = process.platform === 'linux' ? listenersOf(up.serverPid) : [];
  doors = [front, ...others].map((door, index) => ({ ...door, name: `door${index}.test` }));
  const rules = [...doors.map(({ name, host }) => `MAP ${name} ${host}`), 'MAP * ~NOTFOUND', 'EXCLUDE 127.*'];
  chrome = await startChrome([`--host-resolver-rules=${rules.join(', ')}`, '--no-proxy-server']);
  browser = await chromium.connectOverCDP(`http://127.0.0.1:${chrome.cdpPort}`);
});
afterAll(async () => {
  await browser.close();
  await Promise.all([chrome.close(), project.close(), site.close()]);
});

const signalPath = () => `/api/v1/namespaces/default/workflows/${encodeURIComponent(runId)}/signal/go`;

test("no port of the embedded server answers under another site's name", async () => {
  if (process.platform === 'linux') expect(doors.length).toBeGreaterThan(4);
  const answered = await Promise.all(
    doors.map(async ({ name, port }) => {
      const urls = [];
      for (const path of ['/api/v1/namespaces/default/workflows', '/metrics']) {
        const page = await browser.contexts()[0]!.newPage();
        if ((await page.goto(`http://${name}:${port}${path}`).catch(() => null))?.ok()) urls.push(page.url());
        await page.close();
      }
      return urls;
    }),
  );
  expect(answered.flat()).toEqual([]);
});

test("another site's page can neither start nor signal a run, while the user can cancel one in Temporal's UI", async () => {
  const page = await browser.contexts()[0]!.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(site.url);
  const body = JSON.stringify({ workflowExecution: { workflowId: runId }, signalName: 'go' });
  const paths = [signalPath(), '/api/v1/namespaces/default/workflows/by-a-page'];
  const start = JSON.stringify({ workflowType: { name: 'private' }, taskQueue: { name: 'pawl' } });
  const requests = doors.flatMap(({ host, port }) =>
    paths.map((path, index) => ({ url: `http://${host}:${port}${path}`, body: [body, start][index] })),
  );
  await page.evaluate(
    (all) =>
      Promise.allSettled(all.map(({ url, body }) => fetch(url, { method: 'POST', mode: 'no-cors', body }))).then(
        () => {},
      ),
    requests,
  );
  const { client } = await project.connect();
  await expect(client.workflow.getHandle('by-a-page').describe()).rejects.toThrow('not found');
  const { events } = await client.workflow.getHandle(runId).fetchHistory();
  expect(events!.filter((event) => event.workflowExecutionSignaledEventAttributes)).toEqual([]);

  await page.goto(`${temporalUi}/namespaces/default/workflows`);
  await page.getByRole('link', { name: runId }).click();
  await page.getByRole('button', { name: 'Request Cancellation' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Confirm' }).click();
  expect((await project.pawl(['wait', runId])).json.reason).toBe('stopped');
  expect(site.received('POST /post')).toEqual([]);
});
