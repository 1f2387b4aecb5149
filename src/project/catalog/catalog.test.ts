import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { checkDefinition, findDefinition, listDefinitions, loadPlan, previewPlan } from './catalog.ts';

function projectWith(files) {
  const root = mkdtempSync(join(tmpdir(), 'pawl-catalog-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries<any>(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return { root, stateDir: join(root, '.pawl') };
}

const check = (project, id) => checkDefinition(project, findDefinition(project, id));
const load = (project, id) => loadPlan(project, findDefinition(project, id));
const example = (name) => readFileSync(new URL(`../../../test/examples/${name}`, import.meta.url), 'utf8');

test('lists both folders, broken files too, and the first of two with one id', () => {
  const project = projectWith({
    'definitions/sites/deep.yml': 'steps: []',
    'definitions/broken.json': '{"id": "other"',
    'definitions/new.json': { id: 'same', steps: [] },
    'definitions/unsafe.json': { id: '../up', steps: [] },
    'definitions/inner.json': { id: 'pawl:lease', steps: [] },
    'workflows/old.json': { id: 'same', executor: 'e.ts' },
    'workflows/state.json': {},
    'workflows/executors/data.json': {},
  });
  const listed = listDefinitions(project).map(({ id, problems }) => [id, ...problems.map(({ severity }) => severity)]);
  expect(listed).toEqual([['broken', 'error'], ['inner', 'error'], ['same', 'warning'], ['unsafe', 'error'], ['deep']]);
  expect(load(project, 'same').nodes).toEqual([]);
  expect(() => load(project, 'broken')).toThrow(/definitions\/broken.json:1:\d+: error/);
});

test('a copy that kept its id does not run in the place of its original, nor when it is called', () => {
  const project = projectWith({
    'definitions/mail copy.json': { id: 'mail', steps: [] },
    'definitions/mail.json': { id: 'mail', steps: [] },
    'definitions/caller.json': { steps: [{ call: 'mail' }] },
  });
  for (const id of ['mail', 'caller'])
    expect(() => load(project, id)).toThrow('has the id "mail" too, so neither runs');
});

test('a misspelt setting is an error in a config file and in a call, and another unknown one is not', () => {
  const mail = { config: { recipient: 'ann' }, steps: [{ exec: ['mail', '{{ config.recipient }}'] }] };
  const project = projectWith({
    'definitions/mail.json': mail,
    'definitions/own.json': mail,
    'config/own.json': { note: 'for Bob', recipent: 'bob' },
    'definitions/caller.json': { steps: [{ call: 'mail', with: { recipent: 'bob', note: 'for Bob' } }] },
  });
  expect(check(project, 'own')).toMatchObject([{ severity: 'error', message: expect.stringContaining('"recipent"') }]);
  expect(check(project, 'caller').map(({ severity }) => severity)).toEqual(['error', 'warning']);
});

test('finds by id, alias or path, and suggests the nearest id', () => {
  const project = projectWith({
    'definitions/a.json': { id: 'digest', aliases: ['papers'], steps: [] },
    'drafts/b.yaml': 'steps: []',
  });
  expect(findDefinition(project, 'papers').id).toBe('digest');
  expect(findDefinition(project, 'b.yaml', join(project.root, 'drafts')).id).toBe('b');
  expect(() => findDefinition(project, 'digets')).toThrow('Did you mean "digest"?');
});

test('config/<id>.json merges over the defaults as plain values', () => {
  const project = projectWith({
    'definitions/a.json': { config: { deep: { x: 1, y: 2 } }, steps: [] },
    'config/a.json': { deep: { y: '${Y}' } },
    'definitions/b.json': { steps: [] },
    'config/b.json': '[1]',
  });
  expect(load(project, 'a').procedures.a.config).toEqual({ deep: { x: 1, y: '${Y}' } });
  expect(check(project, 'a')).toMatchObject([{ severity: 'warning', file: 'config/a.json', column: 10 }]);
  expect(check(project, 'b')).toMatchObject([{ severity: 'error', file: 'config/b.json' }]);
});

test('the examples have no problems', () => {
  const project = projectWith({
    'definitions/digest.json': example('digest.json'),
    'definitions/announce.yaml': example('announce.yaml'),
    'config/browser-targets.json': { targets: { gitea: { cdpPort: 9300 } } },
  });
  expect([...check(project, 'digest'), ...check(project, 'announce')]).toEqual([]);
});

test('with no targets file a definition validates, but does not run', () => {
  const project = projectWith({ 'definitions/announce.yaml': example('announce.yaml') });
  expect(check(project, 'announce')).toMatchObject([{ severity: 'warning', line: 4 }]);
  expect(() => load(project, 'announce')).toThrow('Unknown platform "gitea"');
});

test('a missing script and an unknown platform are named', () => {
  const project = projectWith({
    'workflows/a.json': { platform: 'y', executor: 'executors/a.ts' },
    'config/browser-targets.json': { targets: { x: { cdpPort: 9300 } } },
  });
  expect(check(project, 'a')).toMatchObject([
    { severity: 'error', message: expect.stringContaining('Unknown platform "y"') },
    { severity: 'error', message: expect.stringContaining(join(project.root, 'workflows/executors/a.ts')) },
  ]);
});

test('a check is reused until the definition, or anything that it depends on, changes', () => {
  const project = projectWith({
    'definitions/outer.json': { steps: [{ call: 'inner' }] },
    'definitions/inner.json': { executor: 'e.ts' },
    'workflows/twin.json': { id: 'outer', steps: [] },
    'workflows/e.ts': '',
    'config/other.json': {},
  });
  const path = (file) => join(project.root, file);
  const messages = () => check(project, 'outer').map(({ message }) => message);
  const preview = () => previewPlan(project, findDefinition(project, 'outer'));
  expect(preview()).toBe(preview());
  expect(load(project, 'outer')).not.toBe(load(project, 'outer'));
  expect(messages()).toEqual([expect.stringContaining('twin.json')]);

  rmSync(path('workflows/twin.json'));
  expect(messages()).toEqual([]);
  rmSync(path('workflows/e.ts'));
  expect(messages()).toEqual([expect.stringContaining('Executor not found')]);
  writeFileSync(path('definitions/inner.json'), '{"steps": []}');
  expect(messages()).toEqual([]);
  writeFileSync(path('config/inner.json'), '[]');
  expect(messages()).toEqual([expect.stringContaining('must be a map')]);
  writeFileSync(path('definitions/outer.json'), '{"steps": []}');
  expect(messages()).toEqual([]);
});
