import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dialog, goal, logic, TIDY } from '../../../test/support/flows.ts';
import { World } from '../../../test/support/simulation.ts';
import { stepOfItem } from '../../client/flows/flow-steps.ts';
import { graphOf } from '../../plan/graph.ts';
import { packageRoot } from '../../project/folder/build.ts';
import { parseSource } from '../source/parse-source.ts';
import { openFlow } from './open-flow.ts';

const planOf = (components) => openFlow('f', parseSource('f.Flow.json', JSON.stringify({ components })), 'run').plan!;

/** Answers each question with the next of `verdicts`, the last for ever, and each dialog with `response`. */
function follow(components, verdicts: boolean[] = [true], { response = 'done', ...facts }: any = {}) {
  const run = new World().startPlan(planOf(components), facts).proceed();
  const steps: any[] = [];
  for (let asked = 0, [item] = run.inbox; item; [item] = run.inbox) {
    const step = stepOfItem(item)!;
    steps.push(step);
    const value = step.type === 'logic' ? (verdicts[asked++] ?? verdicts.at(-1)) : response;
    run.answer(item.text, { kind: 'answer', value });
  }
  return { steps, ids: steps.map((step) => step.component_id), record: run.finish() };
}

describe('order', () => {
  test('a jump lands in the order of ids, which goes on from there', () => {
    expect(follow(TIDY).ids).toEqual([0, 1, 3, 10003]);
    const { ids, record } = follow(TIDY, [false, true]);
    expect(ids).toEqual([0, 1, 2, 3, 10003]);
    expect(record).toMatchObject({ status: 'success', output: { visits: 4, response: 'done' } });
    expect(record).toMatchObject({ stepsCompleted: 5, stepsTotal: 5 });
  });

  test('ids may have gaps, be out of order and be negative', () => {
    expect(follow([dialog(40), goal(7), dialog(-2), logic(9, 40, 7)]).ids).toEqual([-2, 7, 10007, 9, 40]);
  });

  test('a Goal that is not met is done again', () => {
    const { ids, steps } = follow([goal(0), dialog(5)], [false, false, true]);
    expect(ids).toEqual([0, 10000, 0, 10000, 0, 10000, 5]);
    expect(steps[1]).toMatchObject({ synthetic: true, source_component_id: 0, goto_true: 1, goto_false: 0 });
  });

  test('an absent target fails the run only when it is taken', () => {
    const components = [logic(0, 1, 9), dialog(1)];
    expect(follow(components, [true]).record.status).toBe('success');
    const error = expect.stringContaining('"goto_false" of component 0 names the component 9');
    expect(follow(components, [false]).record).toMatchObject({ status: 'failed', error });
  });

  test('the guard fails the run ahead of entry 301, counting a Goal but not its checks', () => {
    const { steps, record } = follow([goal(0)], [false]);
    expect(steps.filter(({ type }) => type === 'dialog')).toHaveLength(300);
    expect(steps).toHaveLength(600);
    expect(record).toMatchObject({ status: 'failed', error: expect.stringContaining('entered 300 times') });
  });

  test('a session waits at a branch step after each verdict', () => {
    const { steps } = follow(TIDY, [false, true], { config: { branchSteps: true } });
    expect(steps.map((step) => step.display_title)).toEqual([
      'Flow 0 Plan',
      'Flow 1 Logic',
      'Flow 1 Logic -> FALSE',
      'Flow 2 Build',
      'Flow 3 Goal',
      'Flow 10003 Logic',
      'Flow 10003 Logic -> TRUE',
    ]);
    expect(steps[2]).toEqual({
      type: 'branch',
      component_type: 'logic',
      workflow: 'f',
      component_id: 1,
      condition: false,
      branch: 'false',
      target: 2,
      message: expect.stringContaining('Submit once more'),
      chat_header: 'Flow 1 Logic Decision',
      display_title: 'Flow 1 Logic -> FALSE',
      requires_conversation: true,
      step_token: expect.any(String),
    });
  });

  test('a dry run goes through once and asks nothing', () => {
    const { steps, record } = follow(TIDY, [], { dryRun: true });
    expect([steps, record.status]).toEqual([[], 'success']);
  });
});

describe('prompts', () => {
  const prompt = (component, input) => follow([component, dialog(1)], [true], { input }).steps[0].prompt;

  test.each([
    [
      dialog(0, '{#prompt#} and {#prompt#}'),
      '$& {{ x }} {#prompt#}',
      '$& {{ x }} {#prompt#} and $& {{ x }} {#prompt#}',
    ],
    [dialog(0, 'a{#prompt#}b {{ 1 }}'), null, 'ab {{ 1 }}'],
    [dialog(0, 'No placeholder'), 'x', 'No placeholder'],
    [dialog(0, ''), 'x', ''],
    [logic(0, 1, 1, 'Is {#prompt#}?'), 7, 'Is 7?'],
    [dialog(0, 'Look', 'Plan'), 'here', 'Plan: Look\nUser context: here'],
    [dialog(0, 'Look', 'Plan'), { at: [1] }, 'Plan: Look\nUser context: {"at":[1]}'],
    [dialog(0, 'Look', 'Plan'), '', 'Look'],
    [dialog(0, '为{#prompt#}设置计划', 'Plan'), '甲', '为甲计划'],
    [dialog(0, '为{#prompt#}设置计划', 'Plan'), null, '为设置计划'],
    [dialog(0, '为{#prompt#}设置计划'), '甲', '为甲设置计划'],
    [{ type: 'dialog', base_prompt: 'older' }, null, 'older'],
  ])('%j with %j', (component, input, expected) => expect(prompt(component, input)).toBe(expected));

  test("a Goal's check has the input filled in, and the whole of both texts", () => {
    const [wish, response] = ['w'.repeat(300), 'r'.repeat(300)];
    const { steps } = follow([goal(0, `${wish} {#prompt#}`)], [true], { input: 'now', response });
    expect(steps[1].prompt).toBe(`Has this goal been met?\nGoal: ${wish} now\nCompleted: ${response}`);
  });

  test("a Goal's check never has a component's id", () => {
    expect(follow([goal(0), dialog(10000)]).ids).toEqual([0, 20000, 10000]);
  });
});

test.each([
  ['fix-bug', 3, [true]],
  ['feature-dev', 7, [true]],
  // Its questions 31 and 37 ask whether a review has found a fault.
  ['theoretical-research', 38, [...Array(8).fill(true), false, false, true]],
])('the shipped %s is valid, and completes in %i visits when all goes well', (name, visits, verdicts) => {
  const text = readFileSync(join(packageRoot, `Flow/${name}.Flow.json`), 'utf8');
  const { problems, components } = openFlow(name, parseSource(`${name}.Flow.json`, text), 'check');
  expect(problems.map(({ message }) => message)).toEqual([expect.stringContaining('has cycles')]);
  const { steps, record } = follow(components, verdicts, { input: 'a task' });
  expect(steps[0].prompt).toContain('a task');
  expect(record).toMatchObject({ status: 'success', output: { visits } });
});

test('the graph shows components and verdicts, and none of the bookkeeping', () => {
  const { nodes, edges } = graphOf(planOf(TIDY));
  const label = (id) => nodes.find((node) => node.id === id)!.label;
  expect(edges.map((edge) => `${label(edge.from)} -${edge.label ?? ''}> ${label(edge.to)}`)).toEqual([
    'start -> 0 Plan: Outline {#prompt#}',
    '0 Plan: Outline {#prompt#} -> 1 Logic: Lint clean?',
    '1 Logic: Lint clean? -true> 3 Goal: {#prompt#} is done',
    '1 Logic: Lint clean? -false> 2 Build: Clear the warnings',
    '2 Build: Clear the warnings -> 3 Goal: {#prompt#} is done',
    '3 Goal: {#prompt#} is done -> 3 Goal met?',
    '3 Goal met? -true> end',
    '3 Goal met? -false> 3 Goal: {#prompt#} is done',
  ]);
});
