import { expect, test } from 'vitest';
import { World } from '../../../test/support/simulation.ts';

const loop = (list: string, more = '') =>
  `{each: "{{ ${list} }}", limit: 2, dedup: {store: s, key: "{{ item }}", firstRun: skip${more}}, steps: [{exec: ["{{ item }}"]}]}`;
const POLL = `steps: [${loop('input')}]`;

test('the first run marks all that is there, past the limit and for good, and later runs act on the rest', () => {
  const world = new World();
  const poll = `steps: [${loop('input', ', remember: 1h')}]`;
  expect(world.start(poll, { input: ['a', 'b', 'c'] }).finish()).toMatchObject({
    status: 'success',
    warnings: [expect.stringContaining('marked 3 items')],
  });
  world.now += 86_400_000;
  world.start(poll, { input: ['d', 'a', 'b', 'c'] }).finish();
  expect(world.acted).toEqual(['d']);
});

test('an empty list makes a first run too, but a dry run does not', () => {
  const world = new World();
  world.start(POLL, { input: ['a'], dryRun: true }).finish();
  expect(world.keys.size).toBe(0);
  world.start(POLL, { input: [] }).finish();
  world.start(POLL, { input: ['a'] }).finish();
  expect(world.acted).toEqual(['a']);
});

test('a run is the first at each of its visits to the loop', () => {
  const world = new World();
  const feeds = `steps: [{each: "{{ input }}", as: feed, steps: [${loop('feed')}]}]`;
  world.start(feeds, { input: [['a'], ['b']] }).finish();
  world.start(feeds, { input: [['a'], ['b', 'c']] }).finish();
  expect(world.acted).toEqual(['c']);
});

test('a workflow that is renamed and keeps its store has no second first run', () => {
  const world = new World();
  world.start(`id: before\n${POLL}`, { input: ['a'] }).finish();
  world.start(`id: after\n${POLL}`, { input: ['b'] }).finish();
  expect(world.acted).toEqual(['b']);
});

test('a first run that is cut off leaves the next one the first', () => {
  const world = new World();
  const input = ['a', 'b', 'c'];
  world.start(POLL, { input }).proceed(() => world.keys.size > 0);
  expect(world.keys.size).toBe(1);
  world.start(POLL, { input }).finish();
  expect(world.acted).toEqual([]);
});
