import { expect, test } from 'vitest';
import { World } from '../../../test/support/simulation.ts';
import { findingsOf } from './findings.ts';

const loop = (list: string) => `{each: "{{ ${list} }}", dedup: {store: s, key: "{{ item }}"}, steps: [{exec: [post]}]}`;
const FETCH = '{id: list, exec: [fetch]}';

test.each([
  ['an empty list', loop('[]'), 'nothing'],
  ['a new item', loop('[1]'), 'news'],
  ['a script that fetches the list', `${FETCH}, ${loop('steps.list')}`, 'nothing'],
  ['the same through a variable', `${FETCH}, {set: {all: "{{ steps.list }}"}}, ${loop('vars.all')}`, 'nothing'],
  ['the same for each feed', `{each: [1, 2], as: feed, steps: [${FETCH}, ${loop('steps.list')}]}`, 'nothing'],
  ['a step that only looks', `{exec: [look], readOnly: true}, ${loop('[]')}`, 'nothing'],
  ['an effect ahead of the loop', `{id: sent, exec: [send]}, ${loop('[]')}`, undefined],
  ['an effect after the loop', `${loop('[]')}, {exec: [send]}`, undefined],
  ['no `dedup`', '{exec: [look], readOnly: true}', 'news'],
])('a run with %s', (_, steps, found) => {
  const world = new World();
  world.respond = () => ({ result: { value: [] } });
  const run = world.start(`steps: [${steps}]`);
  expect(run.finish().status).toBe('success');
  expect(findingsOf(run.machine, true)).toBe(found);
});
