import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stepContext } from '../../test/support/step-context.ts';
import { runFolder } from '../project/folder/run-files.ts';
import { appendToRunLog } from './run-log.ts';

test('a run that notes 50 MB each of log and journal keeps at most 21 MB', () => {
  const { project, runId } = stepContext();
  const text = 'x'.repeat(50_000);
  for (let index = 0; index < 1000; index++) {
    appendToRunLog(project, runId, [{ time: '', event: 'note', text }], [{ index, value: text } as any]);
  }
  const folder = runFolder(project, runId);
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  expect([bytes > 14 * 2 ** 20, bytes < 21.5 * 2 ** 20]).toEqual([true, true]);
});
