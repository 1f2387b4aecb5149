import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import type { CommandResult } from './support/command.ts';
import { signal } from './support/processes.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';

/** This outlasts the minute that a command gives a new connection, which `run` opens 3 s after its start. */
const SUSPENDED_MS = 70_000;
const LONG = '10m';
/** Runs out during the suspension. */
const SHORT = '55s';

const project = new TestProject();
let site: Site;
let chrome: TestChrome;
const results: Record<string, CommandResult> = {};

/** Each definition posts once to the path of its id, and is suspended while it waits for the answer. */
function stepsById(url: string) {
  const script = (id: string) => ({
    exec: [
      'node',
      '-e',
      'fetch(process.argv[1], { method: "POST" }).then((r) => r.text()).then(console.log)',
      `${url}/${id}`,
    ],
  });
  const post = (id: string) => ({ http: { url: `${url}/${id}`, json: {} } });
  const check = {
    steps: [{ id: 'look', http: { url: `${url}/count/overdue-checked` } }],
    found: '{{ steps.look.json > 0 }}',
    absent: '{{ steps.look.json == 0 }}',
    receipt: 'found',
  };
  return {
    script: script('script'),
    'slow-script': script('slow-script'),
    http: { ...post('http'), timeout: LONG, once: true },
    'slow-http': { ...post('slow-http'), timeout: LONG, once: true },
    'overdue-checked': { ...post('overdue-checked'), timeout: SHORT, once: { check, settle: '100ms' } },
    'overdue-unchecked': { ...post('overdue-unchecked'), timeout: SHORT, retry: { attempts: 3 }, once: true },
    browser: {
      platform: 'site',
      browser: [
        { open: `${url}/form` },
        { click: 'button', commit: true },
        { response: '**/browser', timeout: LONG, as: 'reply' },
      ],
      timeout: LONG,
      once: true,
    },
  };
}

beforeAll(async () => {
  chrome = await startChrome();
  site = await startSite({
    'POST /*': 'hold',
    'GET /form': { html: `<button onclick="fetch('/browser', { method: 'POST' })">Post</button>` },
    'GET /count/*': ({ path }) => ({ json: site.received(`POST ${path.replace('/count', '')}`).length }),
  });
  project.write('config/browser-targets.json', {
    targets: { site: { cdpPort: chrome.cdpPort, profile: chrome.profile } },
  });
  const steps = stepsById(site.url);
  for (const [id, step] of Object.entries(steps)) project.define({ id, steps: [step] });
  const { workerPid, serverPid } = await project.up();

  const ends: Promise<unknown>[] = [];
  const start = (id: string) => {
    ends.push(project.pawl(['run', id, '--json']).then((result) => Object.assign(results, { [id]: result })));
    return site.arrived(`POST /${id}`);
  };
  const answer = (...ids: string[]) => {
    for (const id of ids) site.received(`POST /${id}`)[0]!.reply({ body: 'stored' });
  };
  await Promise.all(['script', 'slow-script', 'http', 'slow-http', 'browser'].map(start));
  await Promise.all(['overdue-checked', 'overdue-unchecked'].map(start));
  // A repeat would be answered, so that it shows as a second post and not as a hang.
  site.on('POST /*', { body: 'stored again' });

  for (const pid of [workerPid, serverPid]) signal(pid, 'SIGSTOP');
  answer('script', 'http', 'browser');
  await sleep(SUSPENDED_MS);
  expect(results).toEqual({});
  for (const pid of [serverPid, workerPid]) signal(pid, 'SIGCONT');

  // By the time that a whole further run has ended, Temporal has timed the slow steps out and tried them again.
  project.define({ id: 'awake', steps: [{ exec: ['sleep', '4'] }] });
  expect((await project.pawl(['run', 'awake'])).code).toBe(0);
  answer('slow-script', 'slow-http');
  await Promise.all(ends);
}, 400_000);

afterAll(() => Promise.all([project.close(), site?.close(), chrome?.close()]));

test('the site got each post once', () => {
  const posted = site.received('POST /*').map(({ path }) => path.slice(1));
  expect(posted.sort()).toEqual(Object.keys(stepsById(site.url)).sort());
});

test.each([
  ['script', { stdout: expect.stringMatching(/^stored\s*$/) }],
  ['http', { text: 'stored' }],
  ['browser', { reply: { text: 'stored' } }],
])('a step that was answered during the suspension keeps its answer: %s', (id, output) => {
  expect(results[id]?.json).toMatchObject({ status: 'success', output });
});

test.each([
  ['slow-script', { stdout: expect.stringMatching(/^stored\s*$/) }],
  ['slow-http', { text: 'stored' }],
])('a step that is still waiting afterwards goes on: %s', (id, output) => {
  expect(results[id]?.json).toMatchObject({ status: 'success', output });
});

test('a once step whose timeout ran out is settled by its check', () => {
  expect(results['overdue-checked']?.json).toMatchObject({ status: 'success', output: 'found' });
});

test('without a check it is reported as unknown, whatever its retry says', () => {
  expect(results['overdue-unchecked']?.json).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
});
