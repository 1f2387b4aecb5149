import { expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';
import { ItemTable } from './item-table.ts';

function tableOf(run: { itemNotes: any[] }, isOpen = false) {
  const table = new ItemTable();
  for (const note of run.itemNotes) table.take({ text: JSON.stringify(note) });
  table.take({ text: '{"kind": "sta' });
  return table.items(isOpen);
}
const statuses = (...given: Parameters<typeof tableOf>) =>
  tableOf(...given).map(({ name, status }) => `${name}: ${status}`);

function worldWhere(bad: string) {
  const world = new World();
  world.respond = ([word]) => (word === bad ? fails('no good') : yields(`sent ${word}`));
  return world;
}

const loop = (
  items: string,
  rules = '',
  steps = '[{id: send, exec: ["{{ item }}"], once: {refused: "{{ false }}"}}]',
) => `
id: main
steps:
  - {id: rows, each: "{{ ${items} }}", ${rules} steps: ${steps}}`;
const DEDUP = 'dedup: {store: s, key: "{{ item }}"},';
const PLAIN = '[{id: send, exec: ["{{ item }}"]}]';

test('items that are done, fail, repeat a key, lie beyond the limit or were done before each say so', () => {
  const world = worldWhere('b');
  const first = world.start(loop("['a', 'b', 'a', 'c']", `${DEDUP} limit: 2,`, PLAIN)).proceed();
  expect(statuses(first)).toEqual(['a: done', 'b: failed', 'a: skipped', 'c: deferred']);
  expect(tableOf(first)[1]).toMatchObject({
    key: 'b',
    step: 'rows[1].send',
    error: expect.stringContaining('no good'),
  });
  const second = world.start(loop("['a', 'c']", DEDUP, PLAIN)).proceed();
  expect(statuses(second)).toEqual(['a: done before', 'c: done']);
  expect(tableOf(second)[0]?.earlierRunId).toBe(first.machine.state.facts.runId);
});

test('a once step gives its receipt, and its failure leaves the item unknown', () => {
  const [sent, doubtful] = tableOf(worldWhere('b').start(loop("['a', 'b']")).proceed());
  expect(sent).toMatchObject({ status: 'done', receipts: [{ step: 'rows[0].send', receipt: 'sent a' }] });
  expect(doubtful).toMatchObject({ status: 'unknown', receipts: [] });
});

test('a step whose check found the effect gives the receipt too, and the check gives nothing', () => {
  const world = new World();
  let looks = 0;
  world.respond = ([word]) => (word === 'look' ? yields(looks++ > 0) : fails('lost'));
  const check = '{steps: [{id: look, exec: [look], readOnly: true}], found: "{{ steps.look }}", receipt: there}';
  const run = world.start(loop("['a']", '', `[{id: send, exec: [send], once: {check: ${check}}}]`)).proceed();
  expect(tableOf(run)).toMatchObject([{ status: 'done', receipts: [{ receipt: 'there' }], error: undefined }]);
});

test('an open run shows the drafts that wait, and a stopped one what it never came to', () => {
  const steps = '[{approve: {text: "Hi {{ item }}"}}, {exec: ["{{ item }}"]}]';
  const waiting = new World().start(loop("['a']", '', steps)).proceed();
  expect(tableOf(waiting, true)).toMatchObject([{ status: 'running', text: 'Hi a' }]);
  const run = new World().start(loop("['a', 'b']", '', '[{wait: {signal: go}}]')).proceed();
  expect(statuses(run, true)).toEqual(['a: running', 'b: not reached']);
  expect(statuses(run.stop().proceed())).toEqual(['a: stopped', 'b: not reached']);
});

test('an item whose step was under way when its run was terminated is unknown', () => {
  const run = new World().start(loop("['a']", '', PLAIN));
  run.proceed(() => run.tasks.some(({ task }) => task.kind === 'step'));
  expect([statuses(run, true), statuses(run)]).toEqual([['a: running'], ['a: unknown']]);
});

test('inner items follow their own, and a loop that only works out values has no rows', () => {
  const inner = `[{each: "{{ item }}", steps: [{return: 1}]}, {id: parts, each: "{{ item }}", as: part, steps: [{exec: ["{{ part }}"]}]}]`;
  const run = worldWhere('b')
    .start(loop("[['a', 'b'], ['c']]", 'concurrency: 2,', inner))
    .proceed();
  expect(statuses(run)).toEqual(['a · b: partial', 'a: done', 'b: failed', 'c: done', 'c: done']);
  expect(tableOf(run)[4]).toMatchObject({ label: 'rows[1].parts[0]', within: 'rows[1]' });
});

test('a dry run calls no item, step or loop done that it left out', () => {
  const run = new World().start(loop("['a', 'b']", DEDUP, '[{exec: [x]}, {return: 1}]'), { dryRun: true }).proceed();
  expect(statuses(run)).toEqual(['a: left out', 'b: left out']);
  expect(run.visits.filter(({ state }) => state === 'done').map(({ kind }) => kind)).toEqual(['return', 'return']);
  expect(run.log.at(-1)).toMatchObject({ step: 'rows', text: '2 left out' });
  expect(run.finish()).toMatchObject({ stepsCompleted: 0, stepsLeftOut: 1, stepsTotal: 1 });
});

test('an item whose end is in lines that are gone is not listed as unfinished', () => {
  const { itemNotes } = worldWhere('')
    .start(loop("['a', 'b', 'c']", '', PLAIN))
    .proceed();
  const beginningOf = (label: string) =>
    itemNotes.findIndex((note: any) => note.label === label && note.status === 'running');
  const table = new ItemTable();
  const take = (notes: unknown[]) => notes.map((note) => table.take({ text: JSON.stringify(note) }));
  take(itemNotes.slice(0, beginningOf('rows[1]') + 1));
  table.skip();
  take(itemNotes.slice(beginningOf('rows[2]')));
  expect(table.items(false).map(({ name, status }) => `${name}: ${status}`)).toEqual(['a: done', 'c: done']);
});
