import { appendFileSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { appendToParts } from '../../project/folder/line-parts.ts';
import { tailLog } from './tail-log.ts';

const line = (text: string) => Buffer.from(`${JSON.stringify({ time: 't', event: 'note', text })}\n`);

test('a log is followed across half-written and torn lines, to its last entry', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-log-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'log.jsonl');
  let close = () => {};
  const entries = tailLog(file, new Promise<void>((resolve) => (close = resolve)));

  const first = entries.next();
  const split = line('🙂');
  appendFileSync(file, Buffer.concat([line('one'), split.subarray(0, -5)]));
  expect((await first).value.text).toBe('one');

  appendFileSync(file, Buffer.concat([split.subarray(-5), Buffer.from('{"time": "torn\n'), line('last')]));
  close();
  const rest = [];
  for await (const { text } of entries) rest.push(text);
  expect(rest).toEqual(['🙂', 'last']);
});

test('a follower of a long log gets every entry, and a later reader its start and its end', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-log-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'log.jsonl');
  const following = tailLog(file, new Promise(() => {}));
  for (let n = 0; n < 20; n++) {
    appendToParts(file, line(`${n}`).toString(), 80);
    expect((await following.next()).value.text).toBe(`${n}`);
  }
  const kept = [];
  for await (const { text } of tailLog(file)) kept.push(text);
  expect(kept).toEqual(['0', '1', '2', expect.stringContaining('left out'), '16', '17', '18', '19']);
  expect(readdirSync(folder)).toHaveLength(3);
});
