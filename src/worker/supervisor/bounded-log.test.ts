import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { appendLog } from './bounded-log.ts';

test('a log keeps its latest lines within a few megabytes', () => {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-log-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'worker.log');
  for (let line = 1; line <= 200; line++) appendLog(file, `${'x'.repeat(100_000)} ${line}\n`);
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(5 * 2 ** 20);
  expect(readFileSync(file, 'utf8').endsWith(' 200\n')).toBe(true);
});
