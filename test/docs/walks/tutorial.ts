import { appendFileSync } from 'node:fs';
import { expect } from 'vitest';
import { startGitea } from '../../support/gitea.ts';
import type { Page, Walk } from '../page.ts';

export const TUTORIAL_WALKS: Record<string, Walk> = {
  async 'docs/start/basics.md'(page) {
    const folder = await page.shElsewhere('pawl init');
    expect(page.project.read(`${folder}/definitions/shipped/hello.yaml`)).toBe(
      page.project.read('definitions/hello.yaml'),
    );
    expect((await page.sh('pawl run hello')).json.status).toBe('success');

    page.save('definitions/announce.yaml', undefined, { 'store: announced': 'store: front-page' });
    await page.sh('pawl validate announce');
    expect((await page.sh('pawl run announce --dry-run')).stderr).toContain('Version v1.1 is out.');
    const run = page.sh('pawl run announce');
    for (const item of await page.waiting('announce', 2)) await page.pawl.approve(item);
    await run;
    const lines = page.project.read('announced.txt').trim().split('\n');
    expect(lines.sort()).toEqual(['Version v1.0 is out.', 'Version v1.1 is out.']);
    expect((await page.sh('pawl status')).stdout).toContain('announce');
  },

  async 'docs/start/first-automation.md'(page) {
    const gitea = await startGitea();
    await triage(page, gitea).finally(gitea.close);
  },
};

async function triage(page: Page, { url, user, api }: Awaited<ReturnType<typeof startGitea>>) {
  const repo = `/repos/${user}/news`;
  const { sha1 } = await api(`/users/${user}/tokens`, { name: 'triage', scopes: ['write:issue'] });
  for (const name of ['bug', 'question']) await api(`${repo}/labels`, { name, color: '#aaaaaa' });
  for (const title of ['Crash on start', 'How do I export?']) await api(`${repo}/issues`, { title });
  // Other pages add to the same file.
  appendFileSync(page.project.path('.env'), page.take('GITEA_URL=', { 'http://127.0.0.1:3000': url, '…': sha1 }));
  page.save('definitions/triage.yaml');

  expect((await page.sh('pawl validate')).json.definitions[0].problems).toEqual([]);
  expect((await page.sh('--dry-run')).stderr).toContain('Filed as a question.');
  const { json: started } = await page.sh('pawl start');
  const items = await page.waiting('triage', 2);
  const [bug, question] = ['#1', '#2'].map((number) => items.find(({ title }) => title?.startsWith(number))!.id);
  expect((await page.sh('pawl inbox')).stdout).toContain(bug);
  await page.sh('pawl approve', { '3kq0x1zb': bug });
  await page.sh('pawl reject', { '7hd2m9aa': question });
  const [{ url: address }] = await page.outputOf(started);
  expect((await page.sh('pawl run triage')).json.output).toEqual([]);
  expect((await page.sh('pawl ledger list')).stdout).toContain(address);

  expect(await api(`${repo}/issues/comments`)).toMatchObject([{ body: 'Thanks! I can reproduce it.' }]);
  expect(await api(`${repo}/issues`)).toMatchObject([{ labels: [] }, { labels: [{ name: 'bug' }] }]);
}
