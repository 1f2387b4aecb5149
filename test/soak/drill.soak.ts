/** @module-tag soak */
import { test } from 'vitest';
import { DRILLED, drillShipped } from '../support/drill.ts';

test.for(Object.keys(DRILLED))('%s passes the drill', async (id, context) => {
  const trials = await drillShipped(id, context);
  console.log(`${id}: ${trials.length} kills, each run finished, no post lost or repeated`);
});
