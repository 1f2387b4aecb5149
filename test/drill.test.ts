import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startChrome } from './support/chrome.ts';
import { drillShipped } from './support/drill.ts';
import { TestProject } from './support/project.ts';
import { startSite } from './support/site.ts';

const project = new TestProject();
afterAll(() => project.close());

test('a drill refuses to start without --practice or --yes, and says why', async () => {
  project.define({ id: 'touch', steps: [{ exec: ['touch', 'touched'] }] });
  const { code, stderr } = await project.pawl(['drill', 'touch']);
  expect([code, existsSync(project.path('touched'))]).toEqual([2, false]);
  expect(stderr).toMatch(/real effects.*ignores your ledger.*--practice.*--yes/);
});

test('a drill refuses a workflow that is partial without a crash, and closes the tab that it opened', async () => {
  const chrome = await startChrome();
  onTestFinished(() => chrome.close());
  project.write('config/browser-targets.json', {
    targets: { web: { cdpPort: chrome.cdpPort, profile: chrome.profile } },
  });
  const look = { browser: [{ open: 'data:text/html,Empty' }, { waitFor: 'h1', timeout: '100ms' }], onError: 'partial' };
  project.define({ id: 'broken', platform: 'web', steps: [look] });
  const tabs = async () => (await chrome.tabs()).map(({ id }) => id);
  const before = await tabs();
  const { code, stderr } = await project.pawl(['drill', 'broken', '--yes']);
  expect(stderr).toMatch(/ends partial even without a crash.*Nothing matched h1/s);
  expect(code).not.toBe(0);
  expect(await tabs()).toEqual(before);
});

test('a drill fails a step that posts twice, passes a once step, and leaves nothing behind', {
  tags: 'soak',
  timeout: 400_000,
}, async () => {
  const site = await startSite({ '*': {} });
  const post = (id: string) => ({ id, http: { url: `${site.url}/${id}`, method: 'POST' } });
  project.define({ id: 'mixed', steps: [post('plain'), { ...post('careful'), once: { key: 'k' } }] });
  const temp = dirname(project.write('tmp/.keep', ''));
  const { code, json, stderr } = await project.pawl(['drill', 'mixed', '--yes'], { env: { TMPDIR: temp } });
  await site.close();

  expect(code, stderr).toBe(1);
  const rows = json.trials.map(({ killedAt, status, ranTwice, unknownKeys, problems }) => [
    `${killedAt.moment} ${killedAt.step}`,
    status,
    ranTwice.map(({ step }) => step),
    unknownKeys,
    problems.length,
  ]);
  expect(rows).toEqual([
    ['before plain', 'success', [], [], 0],
    ['after plain', 'success', ['plain'], [], 1],
    ['before careful', 'success', [], [], 0],
    ['intent careful', 'partial', [], ['mixed k'], 0],
    ['after careful', 'partial', [], ['mixed k'], 0],
  ]);
  // Six runs: one of them posted `plain` twice, and one died just short of `careful`.
  expect([site.received('/plain').length, site.received('/careful').length]).toEqual([7, 5]);
  expect(readdirSync(temp).filter((name) => name.startsWith('pawl-drill'))).toEqual([]);
  expect(existsSync(project.stateDir)).toBe(false);
});

test('post-hf-paper passes the drill', () => drillShipped('post-hf-paper'), 600_000);
