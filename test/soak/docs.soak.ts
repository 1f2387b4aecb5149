/** @module-tag soak */
import { test } from 'vitest';
import { SOAK_ONLY } from '../docs/not-run.ts';
import { useReader } from '../docs/reader.ts';

const open = await useReader(['.']);

test.each(Object.entries(SOAK_ONLY))('the slow examples of %s', (name, needles) =>
  open(name).follow(async (page) => {
    if (name === 'docs/start/basics.md') page.save('definitions/announce.yaml');
    for (const needle of needles) await page.sh(needle);
  }),
);
