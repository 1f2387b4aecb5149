import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { afterAll, describe, expect, onTestFinished, type TestContext, test } from 'vitest';
import { POSTS } from '../src/practice/linkedin/posts.ts';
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

/** Drills a definition in a project of its own, and sees that the drill leaves no state there or elsewhere. */
async function drill({ expect, onTestFinished }: TestContext, definition: object, flag: string) {
  const own = new TestProject();
  onTestFinished(() => own.close());
  own.define({ id: 'drilled', ...definition });
  const temp = dirname(own.write('tmp/.keep', ''));
  const result = await own.pawl(['drill', 'drilled', flag], { env: { TMPDIR: temp } });
  expect(readdirSync(temp).filter((name) => name.startsWith('pawl-drill'))).toEqual([]);
  expect(existsSync(own.stateDir)).toBe(false);
  return result;
}

// A drill mostly waits for Temporal to miss the worker that was killed, so these run side by side.
describe.concurrent('with the worker killed at every point', { timeout: 600_000 }, () => {
  // The soak drills each whole automation.
  test('a post on X passes', (context) =>
    drillShipped('one-post', context, { posts: 1, steps: [{ call: 'x-post', with: { text: 'A post' } }] }));

  test('a false `idempotent` and a wrong `absent` each post twice, and are named', async (context) => {
    const comment = (text: string) => ({
      url: '{{ config.site }}/voyager/api/voyagerSocialDashNormComments',
      json: { commentary: { text }, threadUrn: `urn:li:activity:${POSTS[0]!.activity}` },
    });
    // The feed shows no comments.
    const check = {
      steps: [{ id: 'feed', http: { url: '{{ config.site }}/feed/' } }],
      found: "{{ steps.feed.text.contains('Well put') }}",
      absent: "{{ !steps.feed.text.contains('Well put') }}",
    };
    const steps = [
      { id: 'hasty', http: comment('Agreed'), idempotent: true },
      { id: 'blind', http: comment('Well put'), once: { check, settle: '0s' } },
    ];
    const definition = { config: { site: '' }, practice: { site: '${PRACTICE_LINKEDIN}' }, steps };
    const { code, json, stderr } = await drill(context, definition, '--practice');

    const { expect } = context;
    expect(code, stderr).toBe(1);
    const passed = (step: string, moment: string) => ({ killedAt: { step, moment }, posts: 2, problems: [] });
    const failed = (step: string, advice: string) => ({
      killedAt: { step, moment: 'after' },
      ranTwice: expect.arrayContaining([{ step, harmless: false }]),
      posts: 3,
      problems: [
        expect.stringMatching(`"${step}" acted twice.*${advice}`),
        expect.stringContaining('3 posts, against 2'),
      ],
    });
    expect(json.trials).toMatchObject([
      { ...passed('hasty', 'before'), ranTwice: [] },
      failed('hasty', 'not "idempotent"'),
      passed('feed', 'before'),
      passed('blind', 'before'),
      passed('blind', 'intent'),
      failed('blind', '"absent"'),
      // The check is tested on the effect that it was told of.
      passed('feed~2', 'before'),
    ]);
  });

  test('steps that cannot tell end unknown, and post no more than once', async (context) => {
    const site = await startSite({ '*': {} });
    context.onTestFinished(site.close);
    const post = (id: string) => ({ id, http: { url: `${site.url}/${id}`, method: 'POST' } });
    const steps = [post('plain'), { ...post('careful'), once: { key: 'k' } }];
    const { code, json, stderr } = await drill(context, { steps }, '--yes');

    const { expect } = context;
    expect(code, stderr).toBe(0);
    const rows = json.trials.map(({ killedAt, status, ranTwice, unknownKeys }) => [
      `${killedAt.moment} ${killedAt.step}`,
      status,
      ranTwice,
      unknownKeys,
    ]);
    const plainKey = expect.stringMatching(/^runs .*plain$/);
    expect(rows).toEqual([
      ['before plain', 'partial', [], [plainKey]],
      ['after plain', 'partial', [], [plainKey]],
      ['before careful', 'success', [], []],
      ['intent careful', 'partial', [], ['drilled k']],
      ['after careful', 'partial', [], ['drilled k']],
    ]);
    expect(json.trials[1].advice).toEqual([expect.stringMatching(/"plain".* has no "once"/)]);
    expect(json.trials[4].advice).toEqual([expect.stringMatching(/"careful".* nothing to look with. Add "proof"/)]);
    // Of six runs, one ended ahead of `plain`, and two more ahead of `careful`.
    expect([site.received('/plain').length, site.received('/careful').length]).toEqual([5, 3]);
  });
});
