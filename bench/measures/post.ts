import assert from 'node:assert/strict';
import { startSite } from '../../test/support/site.ts';
import { alternate, type Measure } from '../measure.ts';

/** A POST, which is never repeated blindly, against a GET of the same loopback site, which may be. */
export const post: Measure = async (lab) => {
  const count = lab.size(25, 4);
  const site = lab.own(await startSite({ '/posts': { json: { id: 1 } } }));
  const project = lab.project();
  const url = `${site.url}/posts`;

  const { warmUp, rounds } = lab.rounds(15);
  const times = await alternate(
    { warmUp, rounds },
    {
      post: project.repeated('post', count, { http: { url, json: { text: 'Hello' } } }),
      get: project.repeated('get', count, { http: { url } }),
    },
  );
  assert.equal(site.received('POST /posts').length, count * (warmUp + rounds));
  return [{ what: 'A plain POST', amount: times.post, against: 'a GET', againstAmount: times.get, target: 1.1 }];
};
