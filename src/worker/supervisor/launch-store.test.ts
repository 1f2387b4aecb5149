import { expect, test } from 'vitest';
import { LaunchStore } from './launch-store.ts';

test('when it is full, it drops the run that was heard of longest ago', () => {
  const store = new LaunchStore();
  const launch = { env: { BIG: 'x'.repeat(2 ** 20) }, cwd: '/' };
  store.put('still running', launch);
  for (let run = 0; run < 40; run++) {
    store.put(`run ${run}`, launch);
    expect(store.get('still running')?.cwd).toBe('/');
  }
  expect(store.get('run 0')).toBeUndefined();
  expect(store.get('run 39')).toEqual(launch);
});
