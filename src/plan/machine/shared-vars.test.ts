import { expect, test } from 'vitest';
import { World } from '../../../test/support/simulation.ts';

const YES = { kind: 'approve' };
const loop = (steps: string) => `steps: [{set: {n: 0}}, {each: [ann, bob], steps: [${steps}]}]`;
const ASK = '{approve: {text: "{{ item }}"}}';
const texts = (run) => run.inbox.map(({ text }) => text);

test('a variable that is set before a wait and read after it keeps its value', () => {
  const world = new World();
  const run = world
    .start(loop(`{set: {to: "{{ item }}"}}, ${ASK}, {exec: ["{{ item }}", to, "{{ vars.to }}"]}`))
    .proceed();
  run.answer('ann', YES).answer('bob', YES).finish();
  expect(world.acted).toEqual(['ann to ann', 'bob to bob']);
});

test('a count that is kept after the wait goes in the order of the items, whichever is approved first', () => {
  const world = new World();
  const run = world
    .start(loop(`${ASK}, {set: {n: "{{ vars.n + 1 }}"}}, {exec: ["{{ item }}", "{{ vars.n }}"]}`))
    .proceed();
  run.answer('bob', YES).answer('ann', YES).finish();
  expect(world.acted).toEqual(['ann 1', 'bob 2']);
});

test('drafts that are through with their variables wait side by side', () => {
  const run = new World().start(loop('{set: {to: "{{ item }}"}}, {approve: {text: "{{ vars.to }}"}}, {exec: [send]}'));
  expect(texts(run.proceed())).toEqual(['ann', 'bob']);
});
