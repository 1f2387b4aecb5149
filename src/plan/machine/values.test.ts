import { expect, test } from 'vitest';
import { World } from '../../../test/support/simulation.ts';

const statuses = (list: string, version?: 1) =>
  new World().run(
    `{steps: [{id: all, each: ${list}, dedup: {store: s, key: "{{ item }}"}, steps: [{exec: [post]}]}], result: "{{ items.all.map(i, i.status) }}"}`,
    { version },
  ).output;

test('keys are compared in one Unicode form, and none is made of bytes that were not text', () => {
  const list = String.raw`["Caf\u00e9", "Cafe\u0301", "B\ufffdt"]`;
  expect(statuses(list)).toEqual(['done', 'duplicate', 'failed']);
  expect(statuses(list, 1)).toEqual(['done', 'done', 'done']);
});

test('expressions give a run of 0.1.0 the results that they gave it then', () => {
  const resultOf = (expr: string, version?: 1) => new World().run(`steps: [{return: "{{ ${expr} }}"}]`, { version });
  const [id, date] = [`fromJson('1850000000000000001')`, `formatDate('3 Jul 2023 10:25 CEST', 'H')`];
  expect([resultOf(id).output, resultOf(date).output]).toEqual(['1850000000000000001', '8']);
  expect([resultOf(id, 1).output, resultOf(date, 1).status]).toEqual([1850000000000000000, 'failed']);
});
