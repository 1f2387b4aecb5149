import assert from 'node:assert/strict';
import { storeDigest } from '../../src/project/temporal/stores.ts';
import type { Stage, Takes } from './stage.ts';

/** A list that is long enough to be sifted: its first run, a dry run, and a run after a `forget`. */
export async function playListScenes({ project, site, ledger, pawl, run }: Stage): Promise<Takes> {
  const rows = Array.from({ length: 51 }, (_, at) => `r${at}`);
  const post = { http: { url: `${site.url}/row`, method: 'POST', json: { row: '{{ item }}' } }, once: true };
  const dedup = { store: 'rows', key: '{{ item }}', firstRun: 'skip' };
  project.define({ id: 'sifted', steps: [{ each: '{{ input }}', dedup, steps: [post] }] });
  project.define({ id: 'skipped', steps: [{ each: ['a', 'b'], dedup: { ...dedup, store: 'few' }, steps: [post] }] });

  const skipped = await run('skipped');
  const first = await run('sifted', { input: rows });
  const input = [...rows, 'new'];
  const dry = await run('sifted', { input, dryRun: true });
  const sifted = await run('sifted', { input });
  await pawl.ledger.forget('rows', 'r7');
  const again = await run('sifted', { input });
  assert.deepEqual(
    site.received('/row').map(({ json }) => json.row),
    ['new', 'r7'],
  );

  return {
    'run-skipped': skipped,
    'run-sifted-first': first,
    'run-dry': dry,
    'run-sifted': sifted,
    'run-sifted-again': again,
    'ledger-store': [ledger, `pawl:store/${storeDigest('rows')}`],
  };
}
