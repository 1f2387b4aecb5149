import { expect, test } from 'vitest';
import { World } from '../../../test/support/simulation.ts';

const HOUR_MS = 3_600_000;

/** A run whose draft has waited for an hour, and that is looked at again `lateMs` after that. */
function wokenLate(lateMs: number, hasNotices: true | undefined) {
  const world = new World();
  const run = world.start('steps: [{approve: {text: Hi, timeout: 1h}}, {exec: [post]}]', { hasNotices });
  run.proceed(() => run.inbox.length > 0);
  world.now += HOUR_MS + lateMs;
  return { world, run: run.proceed(() => true) };
}

test('an answer counts although the timeout passed while pawl was down', () => {
  const { world, run } = wokenLate(5 * HOUR_MS, true);
  expect(run.answer('Hi', { kind: 'approve' }).finish().status).toBe('success');
  expect(world.acted).toEqual(['post']);
});

test('without an answer, the step times out two minutes after pawl is back', () => {
  const { world, run } = wokenLate(5 * HOUR_MS, true);
  const backAt = world.now;
  expect(run.finish().error).toContain('not answered in time');
  expect(world.now - backAt).toBe(120_000);
});

test.each([
  ['pawl was up', 100, true as const],
  ['there are no notices', 5 * HOUR_MS, undefined],
])('the timeout is kept if %s', (_, lateMs, hasNotices) => {
  expect(wokenLate(lateMs, hasNotices).run.inbox).toEqual([]);
});
