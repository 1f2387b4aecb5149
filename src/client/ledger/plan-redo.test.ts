import { expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';
import type { KeyEntry } from '../../protocol/ledger.ts';
import { ItemList } from './item-list.ts';
import { groupByItem } from './items.ts';
import { itemsWith, obstaclesAfter, planRedo, reopeningWords } from './plan-redo.ts';

let clock = 0;
/** `kind store key`, done as an import leaves it. */
function imported(name: string, more: object = {}): KeyEntry {
  const [kind, store, key] = name.split(' ');
  return { ref: { kind, store, key }, state: 'done', receipt: null, at: ++clock, generation: 0, ...more } as KeyEntry;
}
/** As 0.1.0 stored it. */
const old = (name: string, step: string, runId = 'w/1', more: object = {}) =>
  imported(name, { hold: { owner: { runId, chain: runId }, token: step, step, ...more } });
const recent = (name: string, step: string, runId = 'w/1') => old(name, step, runId, { isExact: true });

function plan(entries: KeyEntry[], name: string, also: any[] = []) {
  const [, store, key] = name.split(' ');
  const all = groupByItem(entries);
  const redo = planRedo(all, itemsWith(all, store!, key!)[0]!, also);
  return { ...redo, changes: redo.changes.map(({ ref, change }) => `${change.kind} ${ref.store} ${ref.key}`) };
}

test('a run is offered in the manner of the last, and not for what waits for an event', () => {
  const nextFor = (name: string, ...others: KeyEntry[]) => plan([recent(name, 'rows[1]'), ...others], name).next;
  expect(nextFor('dedup rows a')).toEqual({ workflow: 'w', practice: false });
  expect(nextFor('dedup practice-1:rows a')).toEqual({ workflow: 'w', practice: true });
  expect(nextFor('dedup rows a', recent('dedup events:w 1', ''))).toBeUndefined();
});

test.each(['', ', firstRun: skip'])('keys keep a few words of their item, and no secret%s', (more) => {
  const world = new World();
  world
    .start(`
id: main
steps:
  - each: [{ id: 1, title: Printer, apiKey: k3y, note: "\${NOTE}", body: ${'long '.repeat(500)} }]
    dedup: { store: rows, key: "{{ item.id }}"${more} }
    steps: [{ each: [tag], as: tag, steps: [{ exec: [post], once: { key: "{{ tag }}" } }] }]
`)
    .finish();
  const keys = [...world.keys.values()].filter(({ ref }) => ref.store !== 'first-runs');
  expect(keys).toHaveLength(more ? 1 : 2);
  for (const { words } of keys) expect(words).toMatch(/^1 · Printer · (long ){30,40}\w*…$/);
});

test("the keys that 0.1.0 stored are tied by their steps' labels, within one run", () => {
  const entries = [
    old('dedup feeds news', 'all[1]'),
    old('dedup rows a', 'all[1].rows[1]'),
    old('once sent x', 'all[1].rows[1].call.post'),
    old('dedup rows b', 'all[1].rows[10]'),
    old('once sent y', 'all[1].rows[10].call.post'),
    old('once sent z', 'all[1].rows[1].call.post', 'w/2'),
  ];
  const { changes, outlook } = plan(entries, 'once sent x');
  expect(changes).toEqual(['forget sent x', 'forget rows a', 'reopen feeds news']);
  expect(outlook.join()).toContain('without "once" run again');
});

test('an imported key is tied by the same name in the same store, and a like name is only offered', () => {
  const entries = ['dedup rows 42', 'once rows 42', 'once sent post-42', 'once sent post-421'].map((n) => imported(n));
  const { changes, spared } = plan(entries, 'dedup rows 42');
  expect(changes).toEqual(['forget rows 42', 'forget rows 42']);
  expect(spared).toMatchObject([{ key: 'post-42', command: 'pawl ledger forget sent post-42' }]);
  expect(plan(entries, 'dedup rows 42', spared).changes).toContain('forget sent post-42');

  const fromStep = plan(entries, 'once sent post-42');
  expect(fromStep.spared).toMatchObject([{ kind: 'dedup', key: '42' }]);
  expect(plan(entries, 'once sent post-42', fromStep.spared).changes).toHaveLength(3);
});

test("an event takes in its retries' keys, but not what a first run marked or what no other run heeds", () => {
  const ofRun = recent('once runs w/e@12345678', 'note', 'w/e');
  const entries = [
    recent('dedup events:w e', 'on', 'w/e'),
    recent('once w k', 'post', 'w/e+retry1'),
    recent('dedup rows archived', 'rows', 'w/e'),
    recent('dedup rows new', 'more[0]', 'w/e'),
    { ...ofRun, ref: { ...ofRun.ref, path: 'note' } },
  ];
  expect(plan(entries, 'dedup events:w e').changes).toEqual(['forget w k', 'forget rows new', 'forget events:w e']);
  expect(plan(entries, 'dedup rows new').changes).toEqual(['forget rows new']);
});

test('items that name each other as their outer one are still planned', () => {
  const [a, b] = [imported('dedup s a'), imported('dedup s b')];
  const entries = [
    { ...a, within: b.ref },
    { ...b, within: a.ref },
  ];
  expect(plan(entries, 'dedup s a').changes).toEqual(['forget s a', 'reopen s b']);
});

test('a key whose name starts with a dash gets a command that works', () => {
  const [item, effect] = [recent('dedup s a', 'all[0]'), recent('once s -k', 'all[0].post')];
  expect(obstaclesAfter(groupByItem([item, effect]), [item.ref])).toMatchObject([
    { command: 'pawl ledger forget -- s -k' },
  ]);
});

test('a search puts the exact key first, then keys that contain it, each newest first', () => {
  const entries = [
    imported('dedup s Row-1'),
    imported('dedup s row-10'),
    imported('dedup s row-11'),
    imported('once s other', { receipt: 'about row-1' }),
    imported('dedup s row-2'),
  ];
  const { items } = new ItemList(groupByItem(entries)).page({ search: ' row-1 ', page: 7 });
  expect(items.map(({ key }) => key)).toEqual(['Row-1', 'row-11', 'row-10', 'other']);
});

test.each([
  ['a loop of its own', '{ each: [x], dedup: { store: inner, key: "{{ item }}" }, steps: [{ exec: [row] }] }', []],
  ['no such loop', '{ exec: [row] }', ['second', 'row']],
])('reopening tells what is repeated of an item that took two runs and has %s', (_, last, repeated) => {
  const world = new World();
  const steps = `[{ exec: [first] }, { exec: [second] }, ${last}]`;
  const yaml = `steps: [{ each: [a], dedup: { store: s, key: "{{ item }}" }, steps: ${steps} }]`;
  world.respond = ([verb]) => (verb === 'second' ? fails() : yields(null));
  world.run(yaml);
  world.respond = () => yields(null);
  world.run(yaml);

  const ref = { kind: 'dedup', store: 's', key: 'a' } as const;
  const words = reopeningWords({ ref, own: [world.entry(ref)] });
  world.change(ref, { kind: 'reopen' });
  world.acted = [];
  world.run(yaml);
  expect([world.acted, words.includes('are not repeated')]).toEqual([repeated, repeated.length === 0]);
});
