import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approvalSwitchesOf, findEntry } from '../client/definitions/definitions.ts';
import { packageRoot } from '../project/folder/build.ts';
import { projectAt } from '../project/folder/project.ts';
import { approvalSwitches } from './approval-switches.ts';
import { compilePlan } from './compile-plan.ts';
import { readDefinition } from './read-definition.ts';
import { parseSource } from './source/parse-source.ts';

const approve = { approve: { text: '{{ config.text }}' } };
const send = { id: 'send', exec: ['send'] };
const read = (id: string, steps: object[]) =>
  readDefinition(parseSource(`${id}.json`, JSON.stringify({ config: { ask: true, fast: false, text: '' }, steps })));

test.each<[string, object[], object[], unknown]>([
  ['no approval', [{ if: '{{ config.fast }}', ...send }], [], []],
  ['an approval that always asks', [approve, { if: '{{ config.fast }}', ...send }], [], []],
  ['its own condition', [{ if: "{{ config.?ask == true && input != 'x' }}", ...approve }], [], ['config.ask', 'input']],
  [
    'an earlier case',
    [{ switch: [{ if: '{{ config.fast }}', steps: [send] }, { steps: [approve] }] }],
    [],
    ['config.fast'],
  ],
  ['a jump past it', [{ if: '{{ config.fast }}', goto: 'send' }, approve, send], [], ['config.fast']],
  ['a return before anything is sent', [{ if: '{{ config.fast }}', return: 1 }, approve, send], [], []],
  [
    'a shortcut that sends and returns',
    [{ switch: [{ if: '{{ config.fast }}', steps: [{ exec: ['send'] }, { return: 1 }] }] }, approve, send],
    [],
    ['config.fast'],
  ],
  ['a call that may fail', [{ call: 'part', onError: 'continue' }, send], [{ exec: ['lint'] }, approve], 'any'],
  ['a variable', [{ set: { a: '{{ config.ask }}' } }, { if: '{{ vars.a }}', ...approve }], [], 'any'],
  ['an index', [{ if: "{{ config['ask'] }}", ...approve }], [], 'any'],
  [
    'a call that renames the setting',
    [{ call: 'part', with: { ask: '{{ !config.fast }}', text: '{{ config.text }}' } }],
    [{ if: '{{ config.ask }}', ...approve }],
    ['config.fast'],
  ],
  [
    'a call that returns early',
    [{ call: 'part', with: '{{ config }}' }, send],
    [{ if: '{{ config.fast }}', return: 1 }, approve],
    'any',
  ],
  [
    "an agent's tool",
    [{ agent: { prompt: 'Post it.', tools: [{ workflow: 'part' }] } }],
    [{ if: '{{ config.ask }}', ...approve }],
    'any',
  ],
])('%s', (_, steps, partSteps, expected) => {
  const { plan, problems } = compilePlan(read('main', steps), {
    purpose: 'run',
    findDefinition: () => read('part', partSteps),
    definitionIds: () => [],
    readConfig: () => undefined,
    checkScript: () => undefined,
    checkPlatform: () => undefined,
  });
  expect(problems).toEqual([]);
  expect(approvalSwitches(plan!)).toEqual(expected);
});

test.each(['x-search-reply', 'linkedin-search-reply'])('%s has one switch', (id) => {
  const project = projectAt(packageRoot, join(packageRoot, '.pawl'));
  expect(approvalSwitchesOf(project, findEntry(project, id))).toEqual(['config.approve']);
});
