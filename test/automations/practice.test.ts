import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { closeTab, runBrowser } from '../../src/activities/browser/run-browser.ts';
import { findTarget } from '../../src/project/chrome/browser-targets.ts';
import { probeChrome } from '../../src/project/chrome/chrome.ts';
import { practiceProfile, startPractice } from '../../src/project/supervisor/practice.ts';
import { eventually } from '../support/eventually.ts';
import { usePractice } from '../support/practice.ts';
import { failureOf, stepContext } from '../support/step-context.ts';

const project = usePractice();
const paper = { title: 'A paper', url: 'https://papers.example/one' };
const answers = (url?: string) => fetch(`${url}`).then(Boolean, () => false);

test('a definition without a stand-in is refused, and so is --fresh alone', async () => {
  project.define({ id: 'real-only', steps: [{ http: { url: project.decoy.url } }] });
  expect(await project.pawl(['run', 'real-only', '--practice'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"practice" key'),
  });
  expect(await project.pawl(['run', 'real-only', '--fresh'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--practice'),
  });
});

test('no step gets past the practice sites, whatever the config says', async () => {
  const jump = '(url) => fetch(url, { mode: "no-cors" }).then(() => "reached", () => "blocked")';
  project.define({
    id: 'stray',
    platform: 'x',
    config: { site: project.decoy.url, elsewhere: '' },
    practice: { site: '${PRACTICE_X}' },
    steps: [
      { id: 'http', http: { url: '{{ config.elsewhere }}' }, onError: 'continue' },
      { id: 'open', browser: [{ open: '{{ config.elsewhere }}' }], onError: 'continue' },
      { id: 'download', browser: [{ download: '{{ config.elsewhere }}', saveTo: 'file' }], onError: 'continue' },
      { id: 'exec', exec: ['touch', 'ran'], onError: 'continue' },
      {
        id: 'page',
        browser: [{ open: '{{ config.site }}/home' }, { eval: jump, args: '{{ config.elsewhere }}', as: 'fetch' }],
      },
      { llm: { prompt: 'Hello' } },
    ],
    result: {
      errors: '{{ [errors.http, errors.open, errors.download, errors.exec].map(e, e.message) }}',
      page: '{{ steps.page }}',
    },
  });
  const { output } = await project.practise('stray', { site: project.decoy.url, elsewhere: project.decoy.url });
  expect(output.errors).toEqual(Array(4).fill(expect.stringContaining('A practice run')));
  expect(output.page).toEqual({ url: `${project.sites.x}/home`, fetch: 'blocked' });
  expect(existsSync(project.path('ran'))).toBe(false);
  const { chats } = await project.seen();
  expect(chats).toHaveLength(1);
  expect(JSON.stringify(chats)).not.toContain('the-real-');
});

test("the real target's signs of a login are not asked of a stand-in", { tags: 'soak' }, async () => {
  const shipped = project.read('config/browser-targets.json');
  onTestFinished(() => void project.write('config/browser-targets.json', shipped));
  const { targets } = JSON.parse(shipped);
  targets.x.login = { url: project.decoy.url, loggedIn: "a[href='/ada']", timeout: '1s' };
  project.write('config/browser-targets.json', { targets });
  await project.switch({ account: 'logged-out' });
  const run = project.begin('post-hf-paper', paper);
  expect(await project.inbox(run, 1)).toMatchObject([{ text: expect.stringContaining('/i/jf/onboarding/web') }]);
  await project.pawl(['login', 'x', '--practice']);
  expect((await run.done).json.output.status).toBe('success');
});

test.each(['x', 'linkedin'])('the shipped signs of a login fit the stand-in for %s', async (platform) => {
  const { cdpPort } = await startPractice(project, process.env.CHROME_BIN);
  const url = project.sites[platform]!;
  const shipped = findTarget(project, platform, project.env);
  expect(shipped.login).toMatchObject({ loggedIn: expect.anything(), timeout: '30s' });
  const target = { ...shipped, cdpPort: cdpPort!, profile: practiceProfile(project), login: { ...shipped.login, url } };
  const context = { ...stepContext(), target };
  onTestFinished(async () => void (await closeTab(context.project, context.target)));
  for (const layout of platform === 'linkedin' ? (['old', 'new'] as const) : (['old'] as const)) {
    await project.switch({ layout });
    await runBrowser({ actions: [{ open: url }] }, context);
  }
  for (const account of ['logged-out', 'locked'] as const) {
    await project.switch({ account });
    const failure = await failureOf(runBrowser({ actions: [{ open: url }] }, context));
    expect(failure).toMatchObject({ code: 'login', message: expect.stringContaining('the site led to') });
  }
});

test('practice and real runs share no keys, rates, run keys or previous output', async () => {
  project.define({
    id: 'count',
    practice: {},
    steps: [
      {
        id: 'fresh',
        each: ['only'],
        as: 'item',
        dedup: { store: 'seen', key: '{{ item }}' },
        steps: [{ write: { path: 'log', text: 'x', append: true }, rate: { name: 'writes', max: 1, per: '1h' } }],
      },
    ],
    result: { done: '{{ size(steps.fresh) }}', previous: '{{ previous }}' },
  });
  const real = async (...flags: string[]) => (await project.pawl(['run', 'count', ...flags])).json;
  expect(await project.practise('count', {}, '--key', 'k')).toMatchObject({ practice: true, output: { done: 1 } });
  const record = await real('--key', 'k');
  expect(record.output).toEqual({ done: 1, previous: null });
  expect(record.practice).toBeUndefined();
  expect((await project.practise('count')).output).toEqual({ done: 0, previous: null });
  expect((await project.practise('count', {}, '--fresh')).output.done).toBe(1);
  expect((await real()).output).toEqual({ done: 0, previous: record.output });
  expect(project.read('log')).toBe('xxx');
});

test('what was posted can be seen, lasts through `down`, and goes with --fresh', { tags: 'soak' }, async () => {
  const { stderr } = await project.begin('post-hf-paper', paper).done;
  expect(stderr).toContain(project.sites.index);
  expect(await (await fetch(project.sites.index!)).text()).toContain('Posted on X: 2');

  const { cdpPort } = await startPractice(project, process.env.CHROME_BIN);
  await project.pawl(['down']);
  expect([await answers(project.sites.index), await probeChrome(cdpPort!)]).toEqual([false, undefined]);

  expect((await project.practise('post-hf-paper', paper)).output.status).toBe('duplicate');
  project.sites = (await startPractice(project)).sites;
  const before = await project.seen();
  expect(before.posts).toHaveLength(2);
  expect((await project.practise('post-hf-paper', paper, '--fresh')).output.status).toBe('success');
  const after = await project.seen();
  expect(after.posts).toHaveLength(2);
  expect(after.posts[0]!.at).not.toBe(before.posts[0]!.at);
});

test('the sites and their browser outlive a killed worker, but not a killed supervisor', async () => {
  const { cdpPort } = await startPractice(project, process.env.CHROME_BIN);
  const chrome = await probeChrome(cdpPort!);
  await project.kill('worker');
  expect(await probeChrome(cdpPort!)).toEqual({ ...chrome, headless: true });
  expect(await answers(project.sites.index)).toBe(true);

  await project.kill('supervisor');
  await eventually(async () => !(await answers(project.sites.index)) && !(await probeChrome(cdpPort!)));
});
