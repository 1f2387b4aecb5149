import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stepContext } from '../../../test/support/step-context.ts';
import { currentBuild } from './build.ts';

test('only a finished build counts', () => {
  const { root } = stepContext().project;
  expect(() => currentBuild(root)).toThrow('not built');
  mkdirSync(join(root, 'dist'));
  writeFileSync(join(root, 'dist/build-id'), 'unfinished');
  expect(() => currentBuild(root)).toThrow('cut off');
  writeFileSync(join(root, 'dist/build-id'), 'abc');
  expect(currentBuild(root).id).toBe('abc');
});
