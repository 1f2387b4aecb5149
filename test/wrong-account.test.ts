import { afterAll, beforeAll, expect, test } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';

const project = new TestProject();
let chrome: TestChrome;
let site: Site;
beforeAll(async () => {
  [chrome, site] = await Promise.all([startChrome(), startSite()]);
});
afterAll(() => Promise.all([project.close(), chrome.close(), site.close()]));

test.each(['with', 'without'])('a wrong account waits for `pawl login`, %s signs in the target', async (signs) => {
  const login = signs === 'with' ? { url: `${site.url}/home`, loggedIn: 'a' } : undefined;
  const { cdpPort, profile } = chrome;
  project.write('config/browser-targets.json', { targets: { club: { cdpPort, profile, login } } });
  const browser = [{ open: `${site.url}/home` }, { waitFor: '[href="/ada"]', timeout: '2s', login: true }];
  project.define({ id: 'visit', platform: 'club', steps: [{ browser }] });

  site.on('/home', { html: '<a href=/grace>Me</a>' });
  const run = project.spawn(['run', 'visit']);
  await run.printed('pawl login club');
  const [{ runId }] = await eventually(async () => {
    const { json } = await project.pawl(['inbox']);
    return json.length === 1 && json;
  });
  site.on('/home', { html: '<a href=/ada>Me</a>' });
  expect((await project.pawl(['login', 'club'])).json.resumed).toEqual([runId]);
  expect((await run.done).json.status).toBe('success');
});
