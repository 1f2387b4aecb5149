import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { type Gitea, startGitea, withoutGitea } from './support/gitea.ts';
import { TestProject } from './support/project.ts';

describe.skipIf(withoutGitea)('on a real Gitea', () => {
  let project: TestProject;
  let gitea: Gitea;
  let chrome: TestChrome;

  beforeAll(async () => {
    project = new TestProject();
    [gitea, chrome] = await Promise.all([startGitea(), startChrome(), project.up()]);
    project.write('.env', `GITEA_PASSWORD=${gitea.password}\n`);
    const login = { url: `${gitea.url}/user/login`, loggedOut: ['/user/login'] };
    const { cdpPort, profile } = chrome;
    project.write('config/browser-targets.json', { targets: { gitea: { cdpPort, profile, login } } });
    project.define({
      id: 'log-in',
      platform: 'gitea',
      steps: [
        {
          browser: [
            { open: login.url },
            { fill: '#user_name', text: gitea.user },
            { fill: '#password', text: '${GITEA_PASSWORD}' },
            { click: { role: 'button', name: 'Sign In' } },
          ],
        },
      ],
    });
    const { json } = await project.pawl(['run', 'log-in']);
    expect(json).toMatchObject({ status: 'success', output: { url: `${gitea.url}/` } });
  });
  afterAll(() => Promise.all([project?.close(), chrome?.close(), gitea?.close()]));

  test('a logged-in definition opens an issue and reads it back', async () => {
    const config = { title: 'It "broke" 🎉', body: 'First line\n$(second) <line>' };
    project.define({
      id: 'report',
      platform: 'gitea',
      config,
      steps: [
        {
          id: 'post',
          once: true,
          browser: [
            { open: `${gitea.repo}/issues/new` },
            { fill: '#issue_title', text: '{{ config.title }}' },
            { fill: 'textarea[name=content]', text: '{{ config.body }}' },
            { click: { role: 'button', name: 'Create Issue' }, commit: true },
            { waitFor: '#issue-title-display' },
          ],
        },
        { browser: [{ open: '{{ steps.post.url }}' }, { extract: '#issue-title-display h1', as: 'titles' }] },
      ],
    });
    const posted = async () => (await gitea.issues()).filter(({ title }) => title === config.title);
    expect((await project.pawl(['run', 'report', '--dry-run'])).stderr).toContain('would click button "Create Issue"');
    expect(await posted()).toEqual([]);

    const { json } = await project.pawl(['run', 'report']);
    expect(json).toMatchObject({
      status: 'success',
      output: { titles: [{ text: expect.stringContaining(config.title) }] },
    });
    const issues = await posted();
    expect(issues.map(({ body, html_url }) => [body.replace('\r', ''), html_url])).toEqual([
      [config.body, json.output.url],
    ]);
  });

  test('announce.yaml posts each approved release once, however often it runs', async () => {
    project.write('definitions/announce.yaml', readFileSync(new URL('examples/announce.yaml', import.meta.url)));
    project.write('config/announce.json', { repo: gitea.repo });
    const { runId } = (await project.pawl(['start', 'announce'])).json;
    const inbox = await eventually(
      async () => {
        const { json } = await project.pawl(['inbox']);
        return json.length === 2 && json;
      },
      { intervalMs: 200 },
    );
    const idOf = (release: string) => inbox.find(({ text }: any) => text.includes(release)).id;
    await project.pawl(['approve', idOf('v1.0')]);
    await project.pawl(['approve', idOf('v1.1'), '--text', 'Edited before approval.']);
    expect((await project.pawl(['wait', runId])).json).toMatchObject({ status: 'success' });
    expect((await project.pawl(['run', 'announce'])).json).toMatchObject({ status: 'success', output: [] });

    const announced = (await gitea.issues()).filter(({ title }) => title.startsWith('Released'));
    expect(announced.map(({ title, body }) => [title, body]).sort()).toEqual([
      ['Released: v1.0', 'Version v1.0 is out.'],
      ['Released: v1.1', 'Edited before approval.'],
    ]);
  });
});
