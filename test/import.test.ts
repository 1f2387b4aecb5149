import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Pawl } from '../dist/client/index.js';
import { packageRoot } from '../src/project/folder/build.ts';
import { TestProject } from './support/project.ts';
import { startSite } from './support/site.ts';

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const launch = { env: project.env, cwd: project.root };
const decoy = await startSite();
afterAll(() => Promise.all([pawl.close(), project.close(), decoy.close()]));

const day = (n: number) => `2026-03-0${n}T09:00:00.000Z`;
const pastRun = (n: number, more = {}) => ({
  ...{ startedAt: day(1), finishedAt: day(n), status: 'success', stepsCompleted: 4, stepsTotal: 4, output: { n } },
  ...more,
});
const history = [pastRun(1), pastRun(2, { status: 'failed', error: 'exit code 1' })];

function writeOldProject(ids: string[], own = { status: 'running', runCount: 41, history }) {
  project.write('old/workflows/state.json', {
    version: 1,
    workflows: { own: { ...own, lastRun: own.history.at(-1) }, off: { status: 'stopped', lastRun: null } },
  });
  project.write('old/workflows/.tmp/posted-papers.json', { papers: [{ arxivId: '2603.00120', postedAt: day(1) }] });
  project.write('old/workflows/.tmp/seen.json', { version: 1, items: ids.map((id) => ({ id, processedAt: day(2) })) });
  project.write('old/workflows/.tmp/report.json', { found: 3 });
}

test('a corrupt file is named, and nothing is imported or even started', async () => {
  writeOldProject(['a', 'b']);
  project.write('old/workflows/.tmp/seen.json', '{"version": 1,\n"items": [{"id": "a"');
  const { code, stderr } = await project.pawl(['import', 'old']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('old/workflows/.tmp/seen.json:2:')]);
  expect(existsSync(project.stateDir)).toBe(false);
});

test('keys and history come in, and native definitions do only what is new', async () => {
  writeOldProject(['a', 'b']);
  expect((await project.pawl(['import', 'old'])).json).toMatchObject({
    stores: [
      { store: 'posted-papers', imported: 1 },
      { store: 'seen', imported: 2 },
    ],
    workflows: [
      { id: 'own', runs: 41, stopped: false },
      { id: 'off', runs: 0, stopped: true },
    ],
    ignored: [project.path('old/workflows/.tmp/report.json')],
  });

  cpSync(join(packageRoot, 'definitions'), project.path('definitions'), { recursive: true });
  project.write('config/browser-targets.json', { targets: { x: { cdpPort: Number(new URL(decoy.url).port) } } });
  project.write('config/x-site.json', { url: decoy.url });
  const config = { title: 'Old news', url: 'https://huggingface.co/papers/2603.00120' };
  expect((await pawl.run('post-hf-paper', { ...launch, config })).output).toMatchObject({ status: 'duplicate' });
  expect(decoy.received()).toEqual([]);

  const each = {
    each: ['a', 'b', 'c'],
    dedup: { store: 'seen', key: '{{ item }}' },
    steps: [{ return: '{{ item }}' }],
  };
  project.define({ id: 'own', steps: [{ id: 'all', ...each }], result: ['{{ steps.all }}', '{{ previous }}'] });
  expect((await pawl.run('own', launch)).output).toEqual([['c'], null]);
  expect((await pawl.status('own')).state).toMatchObject({
    status: 'idle',
    runCount: 42,
    history: [{ imported: true, output: { n: 1 } }, { status: 'failed', error: 'exit code 1' }, { status: 'success' }],
  });
});

test('an imported key can be forgotten and claimed like any other', async () => {
  await pawl.ledger.forget('seen', 'a');
  expect((await pawl.run('own', launch)).output).toMatchObject([['a'], {}]);
});

test('again, it adds only what LocoAgent has done since, and undoes no reset', async () => {
  await pawl.reset('off');
  const before = (await pawl.status('own')).state;
  expect(await pawl.importLocoAgent(project.path('old'))).toMatchObject({
    stores: [
      { imported: 0, skipped: 1 },
      { imported: 0, skipped: 2 },
    ],
    workflows: [{ runs: 0 }, { runs: 0, stopped: false }],
  });
  expect((await pawl.status('own')).state).toEqual(before);

  // As when pawl has run an executor in that folder, and set LocoAgent's file aside.
  writeOldProject(['a', 'b', 'd'], { status: 'idle', runCount: 42, history: [...history, pastRun(3)] });
  project.write('old/workflows/state.json.bak', project.read('old/workflows/state.json'));
  project.write('old/workflows/state.json', { workflows: { own: before }, pawl: 'checksum' });
  const progress: object[] = [];
  expect(await pawl.importLocoAgent(project.path('old'), { onProgress: (keys) => progress.push(keys) })).toMatchObject({
    stores: [{ imported: 0 }, { imported: 1, skipped: 2 }],
    workflows: [{ id: 'own', runs: 1 }, { runs: 0 }],
  });
  expect(progress.at(-1)).toEqual({ done: 4, total: 4 });
  expect((await pawl.history('own')).map(({ imported }) => imported === true)).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
});

test("it says where LocoAgent's key belongs, until this project names an endpoint", async () => {
  project.write('keyed/workflows/.keep', '');
  project.write('keyed/.env', '# the model\r\nexport OPENAI_API_KEY="the-old-key"\r\nOPENAI_BASE_URL=\r\n');
  const { json, stdout, stderr } = await project.pawl(['import', 'keyed']);
  expect(json.warnings).toMatchObject([{ file: project.path('keyed/.env'), line: 2 }]);
  expect(stderr).toContain('OPENAI_BASE_URL=https://api.deepseek.com and OPENAI_MODEL=deepseek-v4-flash');
  expect(stdout + stderr).not.toContain('the-old-key');

  project.write('.env', `OPENAI_BASE_URL=${decoy.url}\n`);
  expect((await pawl.importLocoAgent(project.path('keyed'))).warnings).toEqual([]);
});
