import { expect, test } from 'vitest';
import { KILLS, KINDS } from './support/faults/deck.ts';
import { expectDuplicates, expectNeverTwiceNeverLost } from './support/faults/tally.ts';
import { runTrial } from './support/faults/trial.ts';

const timeout = 600_000;

test('under 30 faults, nothing is posted twice or lost silently, with `once` or without', { timeout }, async () => {
  const result = await runTrial({
    seed: 1,
    faults: 30,
    hand: {
      ...{ worker: 3, second: 2, server: 2, chrome: 3 },
      ...{ cdp: 1, cut: 3, reused: 2, silence: 2, gateway: 2, late: 3, refusal: 3, stop: 2, stopNow: 2 },
    },
    lanes: ['plain browser', 'checked browser', 'plain http', 'proved http', 'plain exec', 'once exec'],
    batch: 4,
  });

  expectNeverTwiceNeverLost(result);
  expect(new Set(result.faults.map(({ kind }) => kind))).toEqual(new Set(Object.keys(KINDS)));
  expect(result.faults.filter(({ kind }) => KILLS.includes(kind))).toHaveLength(10);
  expect(result.settledByCheck).not.toEqual([]);
  expect(result.storedInDoubt).not.toEqual([]);
  expect(result.storedAndSettledByHand).toEqual([]);
  expect(result.unknownWithoutOnce).not.toEqual([]);
  expect(result.retries).toBeGreaterThan(0);
  expect(result.stopped).toBeGreaterThan(0);
});

test('the control, whose steps falsely say `idempotent`, posts twice', { timeout }, async () => {
  const hand = { worker: 1, cut: 2, silence: 1, gateway: 1, late: 1 };
  expectDuplicates(
    await runTrial({ seed: 1, faults: 6, hand, lanes: ['idempotent http', 'idempotent exec'], batch: 4 }),
  );
});
