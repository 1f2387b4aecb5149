import { existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { formatProblem } from '../../src/formats/problem.ts';
import { checkAllDefinitions, findDefinition, listDefinitions } from '../../src/project/catalog/catalog.ts';
import { loadPlugins } from '../../src/project/catalog/plugins.ts';
import { eventually } from '../support/eventually.ts';
import { runInProcess } from '../support/in-process.ts';
import { TestProject } from '../support/project.ts';

function projectWith(files: Record<string, string>) {
  const project = new TestProject();
  onTestFinished(() => project.close());
  for (const [file, text] of Object.entries(files)) project.write(file, text);
  return project;
}

const problemsOf = (project) => checkAllDefinitions(project).flatMap(({ problems }) => problems.map(formatProblem));

const PIPELINE = `import type { PluginContext } from 'pawl';
export function register(context: PluginContext) {
  context.registerRole({ name: 'writer', tools: [] });
  context.registerPipeline({
    pipeline_id: 'my_workflow',
    aliases: ['mine'],
    entry_point: 'run',
    nodes: [{
      node_id: 'run',
      role_id: 'writer',
      node_function: async (state, { role_id, profile }) => ({ report: [role_id, profile.custom, state] }),
      context_policy: { filter_fn: (state) => ({ asked: state.original_question }) },
      output_fields: ['report'],
    }],
    transitions: [{ from_phase: 'run', to_phase: '__END__', condition: () => '__END__' }],
  });
}`;

test('a package registers a pipeline under its id and its listed aliases, however often it is asked to', async () => {
  const project = projectWith({
    'workflows/my_workflow/index.ts': PIPELINE,
    'workflows/my_workflow/profiles/default.yaml': 'custom: {tone: dry}',
    'workflows/twice/index.ts': `import { register as other } from '../my_workflow/index.js';
      export function register(context) { other(context); other(context); }`,
  });
  expect(problemsOf(project)).toEqual([]);
  expect(listDefinitions(project).map(({ id }) => id)).toEqual(['my_workflow']);
  expect(() => findDefinition(project, 'my-workflow')).toThrow('Did you mean "my_workflow"?');
  const { id, output } = await runInProcess(project, 'mine', { input: 'Why?' });
  expect([id, output.report]).toEqual(['my_workflow', ['writer', { tone: 'dry' }, { asked: 'Why?' }]]);
});

test('a plugin that fails is a named problem, registers nothing, and hinders no other', async () => {
  const project = projectWith({
    'plugins/a.ts': PIPELINE,
    'plugins/b-clash.ts': `export function register(context) {
      context.registerStep('half', () => 1);
      context.registerRole({ name: 'writer', tools: ['shell'] });
    }`,
    'plugins/c-syntax.ts': 'export function register() {\n  let = = 1;\n}',
    'plugins/d-async.ts': 'export async function register() {}',
    'plugins/e-shape.ts': "export const register = (context) => context.registerTool({ name: 'a b' });",
    'definitions/user.yaml': 'steps: [{use: half}]',
  });
  // Through the command, as vitest keeps a stack trace from being mapped to the plugin's own lines.
  const { json, code } = await project.pawl(['validate', '--json']);
  const problems = json.definitions.flatMap((each) => each.problems);
  expect(code).toBe(2);
  expect(problems.map((problem) => formatProblem(problem).replace(`${project.root}/`, ''))).toEqual([
    expect.stringMatching(/user.yaml:1:\d+: error: No plugin registers the step "half".\n.*plugins\/b-clash.ts/),
    expect.stringMatching(/^plugins\/b-clash.ts:3:.*plugins\/a.ts has already registered another role named "writer"/),
    expect.stringMatching(/^plugins\/c-syntax.ts:2:.*failed to load/),
    expect.stringMatching(/^plugins\/d-async.ts.*must not be async/),
    expect.stringMatching(/^plugins\/e-shape.ts.*The tool "a b" is not valid/),
  ]);
  expect(loadPlugins(project).roles.get('writer')?.tools).toEqual([]);
});

test('a script is never taken for a plugin', () => {
  const script = "require('node:fs').writeFileSync(__dirname + '/ran', ''); function register() {}";
  const project = projectWith({ 'workflows/post/index.js': script, 'plugins/other.js': script });
  expect(problemsOf(project)).toEqual([expect.stringMatching(/other.js.*warning.*does not export "register"/)]);
  expect(['workflows/post/ran', 'plugins/ran'].filter((file) => existsSync(project.path(file)))).toEqual([]);
});

test('a use step that ignores its signal still times out', async () => {
  const project = projectWith({
    'plugins/a.ts': "export const register = (context) => context.registerStep('hang', () => new Promise(() => {}));",
    'definitions/user.yaml': 'steps: [{use: hang, timeout: 50ms, idempotent: true, retry: {attempts: 2}}]',
  });
  const { error, steps } = await runInProcess(project, 'user');
  expect([error, steps]).toEqual([expect.stringContaining('timed out after 50ms'), ['use-1', 'use-1']]);
});

test('on a server, a crash repeats only an idempotent node, and an edit replaces the worker', async () => {
  const project = projectWith({
    'lib/word.ts': "export const word: string = 'old';",
    'plugins/a.ts': `import { appendFileSync, existsSync } from 'node:fs';
      import { word } from '../lib/word.ts';
      const note = (name, { cwd }) => appendFileSync(cwd + '/acts', name + '\\n');
      const hang = ({ cwd }) => existsSync(cwd + '/killed') ? undefined : new Promise(() => {});
      export function register(context) {
        context.registerStep('word', (input) => ({ word, input }));
        context.registerStep('post', (_, step) => { note('post ' + step.onceKey.length, step); return hang(step); });
        context.registerPipeline({
          pipeline_id: 'two', entry_point: 'a', transitions: [{ from_phase: 'a', to_phase: 'b' }],
          nodes: [
            { node_id: 'a', output_fields: ['report'], node_function(_, node) { note('a', node); return { report: 'x' }; } },
            { node_id: 'b', node_function(_, node) { note('b', node); return hang(node); } },
          ],
        });
        context.registerPipeline({
          pipeline_id: 'harmless', entry_point: 'c',
          nodes: [{ node_id: 'c', idempotent: true, node_function(_, node) { note('c', node); return hang(node); } }],
        });
      }`,
    'definitions/both.yaml':
      'steps: [{parallel: {one: [{call: two}], again: [{call: harmless, onError: continue}], other: [{use: post, once: {settle: 1ms}}]}}]',
    'definitions/word.yaml': 'steps: [{use: word, with: {sum: "{{ 1 + 1 }}"}, idempotent: true}]',
  });
  const acts = () => readFileSync(project.path('acts'), { encoding: 'utf8', flag: 'a+' }).trim().split('\n').sort();
  const running = project.pawl(['run', 'both']);
  await eventually(() => acts().length === 4);
  project.write('killed', '');
  await project.kill('worker');
  expect((await running).json).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
  expect(acts()).toEqual(['a', 'b', 'c', 'c', 'post 32']);

  const before = await project.status();
  project.write('lib/word.ts', "export const word: string = 'new';");
  expect((await project.pawl(['run', 'word'])).json.output).toEqual({ word: 'new', input: { sum: 2 } });
  expect((await project.status())?.workerPid).not.toBe(before?.workerPid);
});
