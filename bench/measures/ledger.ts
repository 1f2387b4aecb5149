import assert from 'node:assert/strict';
import { activityTimes } from '../history.ts';
import { alternate, type Measure, timed } from '../measure.ts';
import type { BenchProject } from '../project.ts';
import { oldKey, projectWithKeys, STORE } from '../seed-ledger.ts';

const FEW = 100;
/** Of the 30 candidates, this many are remembered and as many are new. */
const HALF = 15;

/** Two projects side by side that differ only in how many keys they remember. */
export const ledger: Measure = async (lab) => {
  const many = lab.size(10_000, 150);
  const small = await projectWithKeys(lab, FEW);
  const large = await projectWithKeys(lab, many);
  await Promise.all([large.up(), small.up()]);
  const check = await alternate(lab.rounds(11), { large: checker(large, many), small: checker(small, FEW) });
  const steps = (project: BenchProject) => project.repeated('reads', lab.size(20, 5), project.plainStep());
  const step = await alternate(lab.rounds(7), { large: steps(large), small: steps(small) });

  const among = `with ${many.toLocaleString('en')} keys`;
  const against = `with ${FEW} keys`;
  return [
    { what: `Checking 30 candidates ${among}`, amount: check.large, against, againstAmount: check.small, target: 1.5 },
    { what: `A step ${among}`, amount: step.large, against, againstAmount: step.small, target: 1.2 },
  ];
};

/** The whole command, in two projects that have the same ten keys in one store. */
export const ledgerList: Measure = async (lab) => {
  const many = lab.size(10_000, 150);
  const changedAt = new Date().toISOString();
  const keys = Array.from({ length: 10 }, (_, at) => ({
    kind: 'dedup',
    store: 'small',
    key: `k${at}`,
    state: 'done',
    changedAt,
  }));
  async function lister(project: BenchProject) {
    await project.up();
    await project.pawl(['ledger', 'import'], { stdin: JSON.stringify({ version: 1, keys }) });
    return () => timed(async () => assert.equal((await project.pawl(['ledger', 'list', 'small'])).json.length, 10));
  }
  const sides = { large: await lister(await projectWithKeys(lab, many)), small: await lister(lab.project()) };
  const { large, small } = await alternate(lab.rounds(11), sides);
  const what = `\`ledger list\` of 10 keys beside ${many.toLocaleString('en')} others`;
  return [{ what, amount: large, against: 'beside none', againstAmount: small, target: 1.5 }];
};

/** With `limit: 0` no item runs, so the check is all that happens between the two reads. */
function checker(project: BenchProject, remembered: number): () => Promise<number> {
  const dedup = { store: STORE, key: '{{ item }}' };
  const check = { id: 'check', each: '{{ config.candidates }}', dedup, limit: 0, steps: [{ set: { ran: true } }] };
  project.define({
    id: 'check',
    config: { candidates: [] },
    steps: [project.plainStep(), check, project.plainStep()],
    result: "{{ size(items.check.filter(i, i.status == 'duplicate')) }}",
  });
  let serial = 0;
  return async () => {
    // A prime stride spreads the candidates over the whole ledger.
    const pair = () => [oldKey((++serial * 7919) % remembered), `new-${serial}`];
    const { run, record } = await project.run('check', { candidates: Array.from({ length: HALF }, pair).flat() });
    assert.equal(record.output, HALF);
    const { scheduled, completed } = await activityTimes(run, 'read', 2);
    return Math.max(...scheduled) - Math.min(...completed);
  };
}
