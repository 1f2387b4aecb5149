import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { appendToParts } from '../../project/folder/line-parts.ts';
import { readHeads, readVisits } from './step-index.ts';

test('the last entry of each visit is found in a journal that grows, past a torn line', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-steps-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'steps.jsonl');
  const line = (index: number, state: string) =>
    `${JSON.stringify({ index, step: 'a', node: 'n1', state, value: `é${index}` })}\n`;
  expect((await readHeads(file)).heads).toEqual([]);

  const last = line(9999, 'done');
  const lines = [...Array(10_000).keys()].map((at) => line(at, 'running') + (at < 9999 ? line(at, 'done') : ''));
  appendFileSync(file, `${lines.join('')}{"index": 3, "sta\n${last.slice(0, 20)}`);
  const tail = async () => readVisits(file, (await readHeads(file)).heads.slice(9998));
  expect(await tail()).toMatchObject([{ state: 'done', value: 'é9998' }, { state: 'running' }]);
  appendFileSync(file, last.slice(20));
  expect(await tail()).toMatchObject([{ index: 9998 }, { state: 'done', value: 'é9999' }]);
});

test('a journal that outgrows its parts keeps its start and its end, and no visit whose end is lost', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-steps-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'steps.jsonl');
  const note = (index: number, state: string) =>
    appendToParts(file, `${JSON.stringify({ index, step: 'a', node: 'n1', state })}\n`, 1000);
  note(0, 'running');
  note(1, 'running');
  for (let index = 2; index < 500; index++) {
    note(index, 'done');
    if (index === 250) note(1, 'done');
    if (index % 40 === 0) expect((await readHeads(file)).isAbridged).toBe(index > 40);
  }
  note(0, 'done');
  const visits = await readVisits(file, (await readHeads(file)).heads);
  const indexes = visits.map(({ index }) => index);
  expect([...indexes.slice(0, 3), ...indexes.slice(-2)]).toEqual([0, 2, 3, 498, 499]);
  expect([indexes.length < 60, new Set(visits.map(({ state }) => state))]).toEqual([true, new Set(['done'])]);
});
