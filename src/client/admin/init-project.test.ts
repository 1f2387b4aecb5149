import { cpSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { workflowList } from '../../cli/views/status.ts';
import { findDefinition, listDefinitions } from '../../project/catalog/catalog.ts';
import { readProfiles } from '../../project/catalog/profile-files.ts';
import { packageRoot } from '../../project/folder/build.ts';
import { type Project, projectAt } from '../../project/folder/project.ts';
import { describeAll } from '../definitions/definitions.ts';
import { initProject } from './init-project.ts';

let project: Project;
beforeEach(() => {
  project = projectAt(mkdtempSync(join(tmpdir(), 'pawl-init-')));
});
afterEach(() => rmSync(project.root, { recursive: true }));

const at = (file: string) => join(project.root, file);
const idsIn = (folder: Project) => listDefinitions(folder).map(({ id }) => id);
const changes = () => initProject(project).filter(({ action }) => action !== 'kept');

function write(file: string, text: string) {
  mkdirSync(dirname(at(file)), { recursive: true });
  writeFileSync(at(file), text);
}

test('every shipped workflow is sound, has its name, and lies in one folder', () => {
  initProject(project);
  expect(readdirSync(project.root).sort()).toEqual(['.gitignore', 'config', 'definitions']);
  expect(readdirSync(at('definitions'))).toEqual(['shipped']);
  expect(idsIn(project).sort()).toEqual(idsIn(projectAt(packageRoot)).sort());
  expect(describeAll(project).filter(({ broken, shipped }) => broken || !shipped)).toEqual([]);
  expect(changes()).toEqual([]);
});

test("the list has the user's own workflows and the shipped ones in use above the rest", () => {
  initProject(project);
  write('definitions/zebra.yaml', 'steps: [{ exec: [ls] }]');
  const lastRun = { status: 'success', finishedAt: new Date().toISOString() };
  const statuses: any[] = describeAll(project).map((info) => ({
    ...info,
    state: { status: 'idle', runCount: 0, lastRun: info.id === 'countdown' ? lastRun : null },
  }));
  const [inUse, examples] = stripVTControlCharacters(workflowList(statuses)).split('\n\nShipped with pawl\n');
  expect(inUse?.match(/^\S+/gm)).toEqual(['ID', 'zebra', 'countdown']);
  expect(examples).toMatch(/^ {2}hello +A first run/m);
});

test('a project with the layout of 0.1.0 gets no second copies, and a deleted copy comes back', () => {
  for (const folder of ['definitions', 'profiles', 'Flow', 'config']) {
    cpSync(join(packageRoot, folder), at(folder), { recursive: true });
  }
  expect(changes()).toEqual([{ file: '.gitignore', action: 'created' }]);
  rmSync(at('definitions/sync-files.yaml'));
  expect(changes()).toEqual([{ file: 'definitions/shipped/sync-files.yaml', action: 'created' }]);
  expect(describeAll(project).filter(({ broken }) => broken)).toEqual([]);
});

test('the user can take over a shipped workflow, Flow or profile', () => {
  initProject(project);
  renameSync(at('definitions/shipped/hello.yaml'), at('definitions/mine.yaml'));
  expect(changes()).toMatchObject([{ file: 'definitions/shipped/hello.yaml', action: 'skipped' }]);

  for (const folder of ['Flow', 'chosen']) write(`${folder}/fix-bug.Flow.json`, '{"components": []}');
  expect(findDefinition(project, 'fix-bug').file).toBe(at('Flow/fix-bug.Flow.json'));
  const chosen = findDefinition({ ...project, flowDir: at('chosen') }, 'fix-bug');
  expect([chosen.file, chosen.problems]).toEqual([at('chosen/fix-bug.Flow.json'), []]);

  write('profiles/agent_team/simple.yaml', '{}');
  const profiles = readProfiles(project, 'agent_team', findDefinition(project, 'agent_team').file);
  expect(profiles.get('simple')?.file).toBe('profiles/agent_team/simple.yaml');
  expect(profiles.get('default')?.file).toBe('definitions/shipped/profiles/agent_team/default.yaml');
});
