import assert from 'node:assert/strict';
import type { Stage, Takes } from './stage.ts';

/** Posts whose answer is lost: settled by a proof, by a check, by a later look, and not at all. */
export async function playDoubtScenes({ project, site, pawl, launch, run, oneOf }: Stage): Promise<Takes> {
  const post = (text: string) => ({ http: { url: `${site.url}/lost`, method: 'POST', json: { text } } });
  const posts = () => site.received('/lost').map(({ json }) => `<p>${json.text}</p>`);
  const showPosts = () => ({ html: posts().join('') });
  site.on('POST /lost', { status: 504 });
  site.on('/wall', showPosts);
  site.on('/orders', () => ({ json: { count: posts().length } }));
  site.on('/slow-wall', { html: '<p>Nothing yet</p>' });

  const check = {
    steps: [{ id: 'orders', http: { url: `${site.url}/orders` } }],
    found: '{{ steps.orders.json.count > 0 }}',
  };
  const slowProof = { proof: `${site.url}/slow-wall`, settle: '100ms' };
  project.define({ id: 'checked', steps: [{ ...post('An order'), once: { check } }] });
  project.define({ id: 'proved', steps: [{ ...post('Words of this post'), once: { proof: `${site.url}/wall` } }] });
  project.define({ id: 'looked', steps: [{ ...post('Words that show up late'), once: slowProof }] });
  project.define({ id: 'doubted', steps: [post('Words that nobody looks for')] });

  const [checked, proved] = [await run('checked'), await run('proved')];
  const [looked, doubted] = [await pawl.run('looked', launch), await pawl.run('doubted', launch)];
  assert.deepEqual([looked.reason, doubted.reason], ['unknown-effect', 'unknown-effect']);

  site.on('/slow-wall', showPosts);
  const [{ store, key }] = (await pawl.status('looked')).unknownEffects;
  assert.ok((await pawl.ledger.lookAgain(store, key, launch)).found);

  return { 'run-checked': checked, 'run-proved': proved, 'run-doubted': doubted.runId, look: await oneOf('pawl:look') };
}
