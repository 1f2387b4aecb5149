import assert from 'node:assert/strict';
import { readRunMemo } from '../../src/project/temporal/run-outcome.ts';
import { eventually } from '../../test/support/eventually.ts';
import { alternate, type Measure, sideBySide, timed } from '../measure.ts';
import { duration } from '../report.ts';

const STEPS = 10;

/**
 * A whole new run, from its start to its result, in two projects side by side. The parked runs are of the same
 * definition, which is the harder case: its admission keeps a list of them.
 */
export const parked: Measure = async (lab) => {
  const count = lab.size(300, 10);
  const [crowded, empty] = [lab.project(), lab.project()];
  for (const project of [crowded, empty]) {
    const approval = { if: '{{ config.park }}', approve: { text: 'Go on?' } };
    const reads = Array.from({ length: STEPS }, () => project.plainStep());
    project.define({ id: 'job', config: { park: false }, steps: [approval, ...reads] });
  }
  await Promise.all([crowded.connect(), empty.connect()]);

  const parking = await timed(() =>
    sideBySide(count, 10, async () => {
      const run = await crowded.begin('job', { park: true });
      await eventually(async () => readRunMemo(await run.describe()).inbox.length === 1, { intervalMs: 200 });
    }),
  );
  lab.note(`Parked ${count} runs in ${duration(parking)}.`);

  // Parking has warmed one side's code, so the other gets a long warm-up.
  const times = await alternate(lab.rounds(9, 10), {
    crowded: () => timed(() => crowded.run('job')),
    empty: () => timed(() => empty.run('job')),
  });
  assert.equal((await crowded.pawl(['inbox'])).json.length, count);
  const what = `A run of ${STEPS} steps beside ${count} parked runs`;
  return [{ what, amount: times.crowded, against: 'beside none', againstAmount: times.empty, target: 1.5 }];
};
