import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startModel } from '../../test/support/model.ts';
import { stepContext } from '../../test/support/step-context.ts';
import { checkFlow } from '../client/flows/flow-files.ts';
import { flowFromDescription, nameFromDescription } from './flow-from-description.ts';
import { describeWorkspace, generateDefinition, generateFlow, generateWorkspaceFlow } from './generate.ts';

const shapeOf = (components: any[]) =>
  components.map((each) => each.mode ?? `${each.goto_true}/${each.goto_false}`).join(' ');
const saved = (file: string) => JSON.parse(readFileSync(file, 'utf8')).components;

describe('gen by rules', () => {
  test.each([
    // A refused approval, the fifth component, leads back to the start of its stage.
    ['build then test then deploy', 'ci', 'Plan Plan Build 4/2 5/0 Plan Build 8/6 Goal'],
    ['implement feature then verify tests pass then create pr', 'feature', 'Plan Plan 3/0 Plan 5/1 Build 7/5 Goal'],
    ['derive theorem, and then prove lemmas. Finally write paper.', 'research', 'Plan Plan Build 4/2 Build 6/4 Goal'],
    ['tidy up. Build is green? then wave', 'ci', 'Plan Plan 3/1 Build 5/3 Goal'],
    ['check if it is cached then fetch it then use {#prompt#}', 'general', 'Plan 4/2 Build 4/2 Build Goal'],
    ['is it cached? then release it', 'cd', 'Plan 2/2 3/0 Plan Build 6/4 Goal'],
    ['a then b then c then d then e', 'general', 'Plan Plan Build 4/2 5/0 Plan Build 8/6 Build 10/8 Build 12/10 Goal'],
    ['strengthen the app', 'general', 'Plan Plan Goal'],
  ])('%s', (description, type, shape) => {
    const flow = flowFromDescription(description);
    expect([flow.type, shapeOf(flow.components)]).toEqual([type, shape]);
    expect(checkFlow(flow).problems.filter(({ message }) => !message.includes('cycles'))).toEqual([]);
  });

  test.each([
    ['Build the app, then test it and deploy to prod', 'build-app-test-deploy'],
    ['../../x', 'generated_workflow'],
    [`${'a'.repeat(49)} more`, 'a'.repeat(49)],
  ])('%s is named %s', (description, name) => expect(nameFromDescription(description)).toBe(name));

  test('it replaces a Flow only by force, and writes nowhere else', () => {
    const { project } = stepContext();
    const { file } = generateFlow(project, 'build then test', {});
    expect(file).toBe(join(project.root, 'Flow/build-test.Flow.json'));
    expect(() => generateFlow(project, 'wave', { name: 'build-test' })).toThrow('already');
    expect(saved(file)[2].prompt).toBe('[Stage: Build] test');
    generateFlow(project, 'wave', { name: 'build-test', force: true });
    expect(saved(file)).toHaveLength(3);
    expect(() => generateFlow(project, 'wave', { name: '../out' })).toThrow('cannot name');
    expect(() => generateFlow(project, ' then . ', {})).toThrow('Describe the steps');
  });
});

test('gen with a model saves only what validates, and asks nothing for a name that is taken', async () => {
  const { project } = stepContext();
  const good = 'steps:\n  - exec: [echo]\n';
  const model = await startModel(good, 'steps: 7');
  const options = { env: model.env, log: () => {} };
  const { file } = await generateDefinition(project, 'Say hi', options);
  await expect(generateDefinition(project, 'Say hi', options)).rejects.toThrow('--force');
  await expect(generateDefinition(project, 'Say hi', { ...options, name: '../hi' })).rejects.toThrow('cannot be an id');
  expect(model.requests).toHaveLength(1);
  await expect(generateDefinition(project, 'Say hi', { ...options, force: true })).rejects.toThrow('Nothing was saved');
  expect([file, readFileSync(file, 'utf8')]).toEqual([join(project.root, 'definitions/say-hi.yaml'), good]);
});

test('sum puts what it finds into the Flow', () => {
  const { project } = stepContext();
  const { root } = project;
  const empty = saved(generateWorkspaceFlow(project, root, 'first').file);
  expect(shapeOf(empty)).toBe('Plan 2/3 Build Goal 5/2 Goal');
  expect(empty[3].prompt).toMatch(/^Scaffold/);

  for (const file of ['Cargo.toml', 'package.json']) writeFileSync(join(root, file), '');
  writeFileSync(join(root, 'README.md'), `Uses {#prompt#}. ${'x'.repeat(500)} unread`);
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: root, env: { PATH: process.env.PATH } });
  git('init', '--quiet', '--initial-branch=main');
  git('commit', '--allow-empty', '-m', 'Add the parser');
  expect(describeWorkspace(project, root)).toMatch(
    /Node\.js.*Add the parser.*x\n.*Flow\/first\.Flow\.json.*Flows:\nfirst$/s,
  );
  expect(existsSync(join(root, 'Flow/second.Flow.json'))).toBe(false);

  const components = saved(generateWorkspaceFlow(project, root, 'second').file);
  expect(components[0].prompt).toMatch(/Node\.js project.*Add the parser/s);
  expect(components[3].prompt).toMatch(/^Clear/);
  expect(components[4].prompt).toContain('npm test');
  expect(components.filter(({ prompt }) => prompt.includes('{#prompt#}')).map(({ id }) => id)).toEqual([2, 3, 5]);
  expect(checkFlow({ components }).broken).toBe(false);
  expect(() => describeWorkspace(project, join(root, 'none'))).toThrow('--workspace');
});
