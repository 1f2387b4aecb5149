import { expect } from 'vitest';
import { Pawl } from '../../src/client/index.ts';
import { freePort, startChrome } from './chrome.ts';
import { TestProject } from './project.ts';
import { startS3 } from './s3.ts';
import { startSite } from './site.ts';
import { startTlsFront } from './tls-front.ts';

const BROWSE_EVERY = 4;

const job = {
  id: 'job',
  platform: 'x',
  concurrency: 1000,
  steps: [
    { id: 'fetch', http: { url: '${SITE}/fetch', query: { n: '{{ input }}', by: '${MACHINE}' } } },
    { id: 'post', http: { url: '${SITE}/post', method: 'POST', json: '{{ input }}' }, idempotent: true },
    { if: `{{ input % ${BROWSE_EVERY} == 0 }}`, browser: [{ open: '${SITE}/page?by=${MACHINE}&n={{ input }}' }] },
  ],
  result: '{{ steps.fetch.text }}',
};

export type Fleet = Awaited<ReturnType<typeof startFleet>>;

/**
 * Three projects that stand for three machines, each with its own state and home folder: `desk` has the browser,
 * `rack` has none, and `laptop` has no worker. They reach one server through TLS, and share values through S3 if
 * there is one, else through a folder.
 */
export async function startFleet() {
  const host = new TestProject();
  const projects = [host];
  const [server, site, chrome, s3, metricsPort] = await Promise.all([
    host.up(),
    startSite({ '/post': {}, '/page': { html: '<p>Hello' } }),
    startChrome(),
    process.env.PAWL_TEST_WEED ? startS3(host) : undefined,
    freePort(),
  ]);
  const front = await startTlsFront(server.address, host.root);
  await host.temporal(['operator', 'namespace', 'create', '-n', 'fleet']);

  function machine(name: string, settings: Record<string, string>) {
    const project = new TestProject();
    projects.push(project);
    const values = s3?.env ?? { PAWL_VALUES_DIR: host.path('shared') };
    const all = { TEMPORAL_NAMESPACE: 'fleet', SITE: site.url, MACHINE: name, ...values, ...settings };
    project.write(
      '.env',
      Object.entries(all)
        .map((pair) => `${pair.join('=')}\n`)
        .join(''),
    );
    project.write('config/browser-targets.json', {
      targets: { x: { cdpPort: chrome.cdpPort, profile: chrome.profile } },
    });
    project.define(job);
    return project;
  }
  const desk = machine('desk', { ...front.byCertificate, PAWL_METRICS: String(metricsPort) });
  const rack = machine('rack', { ...front.byKey, PAWL_PLATFORMS: 'none' });
  const laptop = machine('laptop', { ...front.byKey, PAWL_WORKER: 'off' });
  const pawl = new Pawl({ project: laptop.root });
  const workers = { desk: desk.spawn(['worker', '--platform', 'x']), rack: rack.spawn(['worker']) };

  return {
    ...{ host, site, s3, desk, rack, laptop, pawl, workers, metricsPort },
    async close() {
      await pawl.close();
      await Promise.all([...projects.map((project) => project.close()), chrome.close(), site.close()]);
      front.close();
    },
  };
}

/** Kills the worker on `rack` in the middle of a step, once half of the runs have begun. */
export async function shareRuns({ site, pawl, workers }: Fleet, count: number): Promise<void> {
  await Promise.all(Object.values(workers).map((worker) => worker.printed('The worker is ready')));
  const textOf = (n: number | string) => `${n} `.repeat(10_000);
  site.on('/fetch', ({ query }) => {
    if (query.by !== 'rack' || site.received('/fetch').length < count / 2) return { body: textOf(query.n!) };
    workers.rack.child.kill('SIGKILL');
    return 'hold';
  });

  const numbers = [...Array(count).keys()];
  const runIds: string[] = [];
  for (const input of numbers) runIds.push((await pawl.start('job', { input })).runId);
  for (const n of numbers) {
    const { status, error, output } = await pawl.wait(runIds[n]!);
    expect([status, error, output === textOf(n)]).toEqual(['success', undefined, true]);
  }

  const seen = (route: string, part: string) => new Set(site.received(route).map(({ query }) => query[part]));
  expect(workers.rack.child.signalCode).toBe('SIGKILL');
  expect(seen('/fetch', 'by')).toEqual(new Set(['desk', 'rack']));
  expect(new Set(site.received('/post').map(({ json }) => json))).toEqual(new Set(numbers));
  expect(seen('/page', 'by')).toEqual(new Set(['desk']));
  expect(seen('/page', 'n').size).toBe(Math.ceil(count / BROWSE_EVERY));
}
