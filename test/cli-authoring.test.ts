import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { TestProject } from './support/project.ts';

// Nothing in this file may need a server.
const project = new TestProject({ ownProcesses: 'once' });
afterAll(async () => {
  const started = await project.status();
  await project.close();
  expect(started).toBeUndefined();
});

project.define({ id: 'digest', name: 'Digest', schedule: 'daily', steps: [{ set: { a: 1 } }] });
project.define({ id: 'part', hidden: true, steps: [{ set: { a: 1 } }] });
project.write('definitions/typo.yaml', 'id: typo\nsteps:\n  - exce: [echo]\n');

test('list, status, summary, inbox and ledger work in a project that has never run', async () => {
  const [list, status, summary, inbox, ledger] = await Promise.all(
    [['list'], ['status'], ['summary'], ['inbox'], ['ledger', 'list']].map((args) => project.pawl(args)),
  );
  expect(list.json).toMatchObject([
    { id: 'digest', name: 'Digest', schedule: 'daily', status: 'idle', runCount: 0, lastRun: 'never', lastResult: '-' },
    { id: 'typo', status: 'broken' },
  ]);
  expect(status.json.digest).toMatchObject({
    definition: { id: 'digest' },
    state: { status: 'idle', lastRun: null, runCount: 0, history: [] },
  });
  expect(summary.stdout).toMatch(/^## Workflow Status Summary\nTotal workflows: 2\n.*`typo` is broken/s);
  expect([inbox.json, ledger.json]).toEqual([[], []]);
  expect([list, status, summary].map(({ code }) => code)).toEqual([0, 0, 0]);
});

test('a misspelt id is a wrong call, with the nearest id', async () => {
  const { code, stderr, json } = await project.pawl(['--json', 'status', '--id', 'digets']);
  expect(code).toBe(2);
  expect(stderr).toContain('"digest"');
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(json.error).toEqual({ code: 'not-found', message: expect.stringContaining('"digest"') });
});

test.for([
  [['run'], 'Name a workflow'],
  [['run', 'typo'], 'typo.yaml:3'],
  [['run', 'digest', '--config', '{max: 2}'], '--config is not JSON'],
  [['run', 'digest', '--budget', 'lots'], 'Give dollars'],
  [['start', 'digest', '--key', ''], "A run's key"],
  [['wait', 'digest/none'], 'There is no run'],
  [['wait', 'digest'], "its workflow's id, a slash"],
  [['resolve', 'posts', '7'], '--done or --not-done'],
  [['list', '--project', 'nowhere'], 'no project folder'],
  [['lsit'], 'Did you mean list'],
] as const)('%j is a wrong call', async ([args, message]) => {
  const { code, stderr, json } = await project.pawl([...args, '--json']);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
  expect(json.error.message).toContain(message);
});

test('validate names the file, the line and the fix, and loads no Temporal', async () => {
  const all = await project.pawl(['lint']);
  expect(all.code).toBe(2);
  expect(all.stderr).toMatch(/typo\.yaml:3.*"exec"/s);
  expect(all.json.broken).toBe(true);
  const { file, problems } = all.json.definitions.find(({ broken }) => broken);
  expect(problems[0].file).toBe(file);

  // Unbundled, where Node can tell which modules are loaded.
  const args = [resolve('dist/cli/main.js'), 'check', 'digest.json'];
  const one = await project.start('node', args, { cwd: 'definitions', env: { NODE_DEBUG: 'esm' } }).done;
  expect(one.json).toMatchObject({ broken: false, definitions: [{ id: 'digest', problems: [] }] });
  expect(one.stderr).toContain('node_modules/commander');
  expect(one.stderr).not.toContain('@temporalio');
});

test.for(['yaml', 'json'])('new writes a valid %s starter and never overwrites', async (format) => {
  const id = `fresh-${format}`;
  const { file } = (await project.pawl(['new', id, '--format', format])).json;
  expect((await project.pawl(['validate', id])).json.definitions).toMatchObject([{ file, problems: [] }]);

  project.write(file, '{"id": "renamed", "steps": []}');
  expect((await project.pawl(['new', id, '--format', format])).code).toBe(1);
  expect(project.read(file)).toContain('renamed');

  expect((await project.pawl(['delete', 'renamed'])).code).toBe(0);
  expect(existsSync(file)).toBe(false);
});

test('show gives a reference to the environment as it is written', async () => {
  project.define({ id: 'marked', hidden: true, config: { token: '${API_TOKEN}' }, steps: [] });
  expect((await project.pawl(['show', 'marked'])).json.config).toEqual({ token: '${API_TOKEN}' });
});

test('start warns of a shadowed definition, and checks its key before it touches the practice sites', async () => {
  project.define({ id: 'twice', hidden: true, practice: {}, steps: [] });
  project.write('workflows/twice.json', { id: 'twice', executor: 'twice.sh' });
  const { code, stderr } = await project.pawl(['start', 'twice', '--practice', '--fresh', '--key', '']);
  expect(stderr).toMatch(/^definitions\/twice.json:.*warning: workflows\/twice.json has the id.*A run's key/s);
  expect([code, await project.status()]).toEqual([2, undefined]);
});

test('new and delete stay inside the definitions', async () => {
  const notes = project.write('notes.json', { id: 'notes' });
  expect((await project.pawl(['new', '../escape'])).code).toBe(2);
  expect((await project.pawl(['delete', 'notes.json'])).code).toBe(2);
  expect(existsSync(notes)).toBe(true);
});

test('an import with one bad key is refused whole', async () => {
  const good = { kind: 'dedup', store: 's', key: 'a', state: 'done', changedAt: '2026-01-01T00:00:00Z' };
  const stdin = JSON.stringify({ version: 1, keys: [good, { ...good, key: '' }] });
  const { code, stderr } = await project.pawl(['ledger', 'import'], { stdin });
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining('keys[1].key') });
});
