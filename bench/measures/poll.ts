import assert from 'node:assert/strict';
import { startSite } from '../../test/support/site.ts';
import { alternate, type Measure, timed } from '../measure.ts';
import { oldKey, projectWithKeys, STORE } from '../seed-ledger.ts';

const NEW_ROWS = 3;

/** One poll of a spreadsheet, from reading the file to the run's end. */
export const poll: Measure = async (lab) => {
  const done = lab.size(5000, 100);
  const project = await projectWithKeys(lab, lab.size(10_000, 150));
  const site = lab.own(await startSite({ 'POST /rows': { json: { ok: true } } }));
  const send = { http: { url: `${site.url}/rows`, method: 'POST', json: '{{ item }}' }, once: true };
  project.define({
    id: 'poll',
    steps: [
      { id: 'sheet', read: { path: 'rows.csv', parse: 'table' } },
      { each: '{{ steps.sheet.rows }}', dedup: { store: STORE, key: '{{ item.id }}' }, steps: [send] },
    ],
  });
  await project.up();

  let serial = 0;
  const pollWith = (old: number) => async () => {
    const ids = Array.from({ length: old + NEW_ROWS }, (_, at) => (at < old ? oldKey(at) : `new-${serial++}`));
    project.write('rows.csv', ['id,text', ...ids.map((id) => `${id},A line about ${id}`)].join('\n'));
    const ms = await timed(() => project.run('poll'));
    assert.equal(site.received().length, serial);
    return ms;
  };
  const first = await pollWith(done)();
  const { long, short } = await alternate(lab.rounds(11), { long: pollWith(done), short: pollWith(0) });
  const against = { against: `the ${NEW_ROWS} alone`, againstAmount: short };
  return [
    {
      what: `A \`dedup\` over ${done.toLocaleString('en')} done rows and ${NEW_ROWS} new ones`,
      amount: long,
      ...against,
      target: 1.5,
    },
    { what: 'The same, when it has to fill its cache', amount: first, ...against },
  ];
};
