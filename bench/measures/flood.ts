import assert from 'node:assert/strict';
import { startFlood } from '../../test/support/flood.ts';
import type { Lab } from '../lab.ts';
import type { Measure } from '../measure.ts';
import { peakBytes } from '../resident-memory.ts';

/** Replies without end, each side on processes of its own. */
export const flood: Measure = async (lab) => {
  const count = lab.size(60, 3);
  const [amount, againstAmount] = [await peakWith(lab, count), await peakWith(lab, 1)];
  const what = `Peak memory with ${count} endless replies at once`;
  return [{ what, amount, against: 'with one', againstAmount, unit: 'bytes', target: 2 }];
};

async function peakWith(lab: Lab, count: number): Promise<number> {
  const { url } = lab.own(await startFlood());
  const project = lab.project();
  const fetching = { id: 'get', http: { url }, timeout: '5m', onError: [{ return: '{{ error.message }}' }] };
  project.define({ id: 'flood', steps: [{ each: `{{ range(${count}) }}`, concurrency: count, steps: [fetching] }] });
  const { supervisorPid } = await project.up();
  const running = project.begin('flood').then((run) => run.result());
  const peak = await peakBytes([supervisorPid], running);
  assert.equal(JSON.stringify((await running).output).match(/is over 100 MB/g)?.length, count);
  await lab.close();
  return peak;
}
