import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readHeads, readVisits } from './step-index.ts';

test('the last entry of each visit is found in a journal that grows, past a torn line', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-steps-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'steps.jsonl');
  const line = (index: number, state: string) =>
    `${JSON.stringify({ index, step: 'a', node: 'n1', state, value: `é${index}` })}\n`;
  expect(await readHeads(file)).toEqual([]);

  const last = line(9999, 'done');
  const lines = [...Array(10_000).keys()].map((at) => line(at, 'running') + (at < 9999 ? line(at, 'done') : ''));
  appendFileSync(file, `${lines.join('')}{"index": 3, "sta\n${last.slice(0, 20)}`);
  const tail = async () => readVisits(file, (await readHeads(file)).slice(9998));
  expect(await tail()).toMatchObject([{ state: 'done', value: 'é9998' }, { state: 'running' }]);
  appendFileSync(file, last.slice(20));
  expect(await tail()).toMatchObject([{ index: 9998 }, { state: 'done', value: 'é9999' }]);
});
