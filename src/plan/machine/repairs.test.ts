import { beforeEach, expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';

let world: World;
let calls: any[];
const repairOf = (spot, id = '') => {
  const holder = { file: 'main.yaml', path: [], fills: 'all' };
  const change = { id: `c${id}`, spot, verb: 'click', from: '#old', to: '#new', holder, was: '', now: '' };
  return { id: `r${id}`, changes: [change] };
};
beforeEach(() => {
  [world, calls] = [new World(), []];
  world.respond = ({ actions }, call) => {
    calls.push(call);
    const repair = call.repairs && repairOf(call.repairs.spots[0]);
    if (actions?.[1]?.waitFor === '#old')
      return yields({}, { repair: repairOf(call.repairs?.spots[0], call.label), onlyRead: true });
    if (actions?.[1]?.click !== '#old') return yields({});
    return {
      ...fails('Changed.', call.repairs?.rejected?.length ? {} : { code: 'repair', repair }),
      beforeIntent: true,
    };
  };
});

const post = (target = '#old') => `browser: [{open: "https://site"}, {click: "${target}", commit: true}]`;
const clicked = () => world.acted.flatMap(({ actions }) => actions?.at(-1).click ?? []);
const settle = (run, kind: string) => run.answer(run.inbox[0].text, { kind });
const loop = (more = '') =>
  `{platform: a, steps: [{each: [a, b, c], ${more} dedup: {store: s, key: "{{ item }}"}, steps: [{${post()}, once: true}]}]}`;

test.each(['', 'concurrency: 3,'])('one approval repairs every item (%s)', (more) => {
  const run = world.start(loop(more)).proceed();
  expect([run.inbox.map(({ kind }) => kind), clicked()]).toEqual([['repair'], []]);
  expect([settle(run, 'approve').finish().status, clicked()]).toEqual(['success', ['#new', '#new', '#new']]);
});

test('a rejection fails the step, is told to later steps, and marks no item', () => {
  const record = settle(world.start(loop()).proceed(), 'reject').finish();
  expect([record.error, world.states()]).toEqual([expect.stringContaining('the repair was rejected'), {}]);
  expect(calls.slice(1).map(({ repairs }) => repairs.rejected)).toEqual([['c'], ['c']]);
});

test('a run that waits for a repair can be stopped', () => {
  expect([world.start(loop()).proceed().stop().finish().reason, world.states()]).toEqual(['stopped', {}]);
});

test('a retry with the repaired file does not send again', () => {
  const definition = (target: string) => `{platform: a, steps: [{${post(target)}}, {fail: later}]}`;
  const run = settle(world.start(definition('#old')).proceed(), 'approve');
  run.finish();
  world.run(definition('#new'), { retry: run });
  expect(clicked()).toEqual(['#new']);
});

test('a target that one name stands for is repaired in every step that reads it', () => {
  const step = `{${post('{{ config.send }}')}}`;
  const run = world.start(`{platform: a, config: {send: "#old"}, steps: [${step}, ${step}]}`).proceed();
  expect([settle(run, 'approve').finish().status, clicked()]).toEqual(['success', ['#new', '#new']]);
});

test.each([
  ['approve', 'success', ['#send']],
  ['reject', 'failed', []],
])('a step that would act on a page that was read by a guess waits: %s', (kind, status, clicks) => {
  const steps = '[{browser: [{open: "https://site"}, {waitFor: "#old"}]}, {browser: [{click: "#send"}]}]';
  const run = world.start(`{platform: a, steps: ${steps}}`).proceed();
  expect(clicked()).toEqual([]);
  expect([settle(run, kind).finish().status, clicked()]).toEqual([status, clicks]);
});

const LOOK = '{browser: [{open: "https://site"}, {waitFor: "#old"}]}';

test.each(['readOnly: false', 'readOnly: true', 'idempotent: true'])(
  'a retry does not act on the page that a rejected guess led to (%s)',
  (kind) => {
    const look = `{browser: [{open: "https://site"}, {waitFor: "#old"}, {click: "#tab"}], ${kind}}`;
    const definition = `{platform: a, steps: [${look}, {browser: [{click: "#send"}]}]}`;
    const run = settle(world.start(definition).proceed(), 'reject');
    run.finish();
    const retry = world.start(definition, { retry: run }).proceed();
    expect([retry.inbox.map(({ kind }) => kind), clicked().includes('#send')]).toEqual([['repair'], false]);
  },
);

test('each guess that led to a page must be approved before a step acts there', () => {
  const steps = `[${LOOK}, {browser: [{hover: nav}, {waitFor: "#old"}]}, {browser: [{click: "#send"}]}]`;
  const run = settle(world.start(`{platform: a, steps: ${steps}}`).proceed(), 'approve').proceed();
  expect([run.inbox.length, clicked()]).toEqual([1, []]);
  expect([settle(run, 'approve').finish().status, clicked()]).toEqual(['success', ['#send']]);
});

test.each([
  ['{click: "#more"}', 1],
  ['{snapshot: main}', 0],
])('a readOnly step on such a page waits only if it gives input: %s', (action, waiting) => {
  const steps = `[${LOOK}, {browser: [${action}], readOnly: true}]`;
  expect(world.start(`{platform: a, steps: ${steps}}`).proceed().inbox).toHaveLength(waiting);
});

test('a check, a practice run and a target that varies by item get no leave to guess', () => {
  const check = '{steps: [{id: look, browser: [{open: "https://site"}, {waitFor: b}]}], found: "{{ false }}"}';
  world.run(`{platform: a, steps: [{${post('a')}, once: {check: ${check}}}]}`);
  expect(calls.filter(({ repairs }) => repairs).map(({ label }) => label)).toEqual(['browser-1']);
  expect(calls.length).toBeGreaterThan(1);
  calls = [];
  world.run(`{platform: a, steps: [{${post('a')}}]}`, { realm: 'practice:' });
  world.run(`{platform: a, steps: [{each: [a], steps: [{${post('{{ item }}')}}, {${post('#{{ item }}')}}]}]}`);
  expect(calls.map(({ repairs }) => repairs)).toEqual([undefined, undefined, undefined]);
});
