import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stepContext } from '../../../test/support/step-context.ts';
import { runFolder, runLogFile } from './run-files.ts';
import { screenshotFile, thinScreenshots } from './screenshots.ts';

test('a run that fails on every row keeps its first 100 screenshots and its latest 100', () => {
  const { project, runId } = stepContext();
  mkdirSync(runFolder(project, runId), { recursive: true });
  writeFileSync(runLogFile(project, runId), '');
  const files = Array.from({ length: 350 }, (_, row) => screenshotFile(project, runId, `rows[${row}].send`, row));
  for (const file of files) {
    writeFileSync(file, '');
    thinScreenshots(project, runId);
  }
  expect(files.filter((file) => existsSync(file))).toEqual([...files.slice(0, 100), ...files.slice(250)]);
  expect(existsSync(runLogFile(project, runId))).toBe(true);
});
