/** @module-tag soak */
import { expect, test } from 'vitest';
import { REDESIGNS } from '../support/redesigns/labels.ts';
import { measure, type Trial } from '../support/redesigns/measure.ts';

function tally(trials: Trial[]) {
  const count = (fits: (trial: Trial) => unknown) => trials.filter(fits).length;
  return {
    changed: count((trial) => trial.hasSuccessor),
    right: count((trial) => trial.outcome === 'right'),
    wrong: count((trial) => trial.hasSuccessor && trial.outcome === 'wrong'),
    none: count((trial) => trial.hasSuccessor && trial.outcome === 'none'),
    'proposed once deleted': count((trial) => trial.afterDeletion),
    gone: count((trial) => !trial.hasSuccessor),
    'proposed though gone': count((trial) => !trial.hasSuccessor && trial.outcome === 'wrong'),
  };
}

test('after real redesigns, at least 85% of the changed targets are proposed rightly, and at most 5% wrongly', async () => {
  const byApp: Record<string, Trial[]> = {};
  for (const redesign of REDESIGNS)
    byApp[`${redesign.app} ${redesign.from} to ${redesign.to}`] = await measure(redesign);
  const all = Object.values(byApp).flat();
  for (const { name, hasSuccessor, outcome, afterDeletion } of all) {
    if (outcome !== (hasSuccessor ? 'right' : 'none')) console.log(`${outcome}: ${name}`);
    if (afterDeletion) console.log(`once deleted: ${name} -> ${afterDeletion}`);
  }
  console.table(Object.fromEntries(Object.entries({ ...byApp, all }).map(([name, trials]) => [name, tally(trials)])));

  const total = tally(all);
  expect(total.changed).toBeGreaterThanOrEqual(40);
  expect.soft(total.right / total.changed).toBeGreaterThanOrEqual(0.85);
  expect.soft((total.wrong + total['proposed though gone']) / all.length).toBeLessThanOrEqual(0.05);
});
