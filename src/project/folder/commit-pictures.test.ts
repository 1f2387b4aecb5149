import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { stepContext } from '../../../test/support/step-context.ts';
import type { StepVisit } from '../../protocol/step-visit.ts';
import { findPictures, makeRoomForPictures, pictureFile, thinPictures } from './commit-pictures.ts';

function longRun(rows: number, stateOf: (row: number) => string) {
  const { project, runId } = stepContext();
  const folder = dirname(pictureFile(project, runId, '', 'before'));
  mkdirSync(folder, { recursive: true });
  for (let row = 0; row < rows; row++) {
    const step = `rows[${row}].send`;
    makeRoomForPictures(project, runId);
    for (const file of (['before', 'after'] as const).map((moment) => pictureFile(project, runId, step, moment))) {
      writeFileSync(file, '');
      utimesSync(file, row, row);
    }
    thinPictures(project, runId, [{ kind: 'browser', step, state: stateOf(row) } as StepVisit]);
  }
  const has = (row: number) => findPictures(project, runId, `rows[${row}].send`) !== undefined;
  return { files: readdirSync(folder).length, has };
}

test('a long run keeps the pictures of its first steps, and of later ones that went wrong', () => {
  const { files, has } = longRun(250, (row) => (row === 240 ? 'unknown' : 'done'));
  expect([files, has(0), has(239), has(240)]).toEqual([402, true, false, true]);
});

test('where all go wrong, the oldest make room', () => {
  const { files, has } = longRun(1001, () => 'failed');
  expect([files, has(0), has(1000)]).toEqual([1802, false, true]);
});
