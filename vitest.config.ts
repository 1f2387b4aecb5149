import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.ts';

/** Generous, since a loaded machine must not fail a test that is right. */
const timeouts = { testTimeout: 300_000, hookTimeout: 300_000 };
const tags = [{ name: 'soak', description: 'Too slow for `npm test`, and left to `npm run soak`.' }];
const unit = { ...timeouts, tags };
const endToEnd = { ...unit, globalSetup: 'test/support/global-setup.ts' };

/** Unit tests share their processes, and so load each module once. These mock a module, or keep Chrome's tabs in one. */
const ISOLATED = ['src/client/session.test.ts', 'src/activities/browser/**/*.test.ts', 'src/**/run-proof.test.ts'];

/** So do end-to-end tests. These mock a module, import one that has hooks, or install Temporal's runtime. */
const ISOLATED_END_TO_END = ['test/pipelines/*.test.ts', 'test/docs/examples.test.ts', 'test/*replay.test.ts'];

export default defineConfig(({ mode }) => ({
  test: {
    // A file keeps about half a core busy, as it waits for timers and restarts. So it takes five to fill two cores.
    // The soak's files keep more than one busy.
    maxWorkers: mode === 'soak' ? 3 : 5,
    sequence: { sequencer: LongestFirst },
    tags,
    projects: [
      {
        test: {
          ...endToEnd,
          name: 'end-to-end',
          include: ['test/**/*.test.ts'],
          exclude: ISOLATED_END_TO_END,
          isolate: false,
        },
      },
      { test: { ...endToEnd, name: 'isolated end-to-end', include: ISOLATED_END_TO_END } },
      ...(mode === 'soak'
        ? [{ test: { ...endToEnd, name: 'soak', include: ['test/soak/**/*.soak.ts'], testTimeout: 0 } }]
        : [
            { test: { ...unit, name: 'isolated unit', include: ISOLATED } },
            { test: { ...unit, name: 'unit', include: ['src/**/*.test.ts'], exclude: ISOLATED, isolate: false } },
          ]),
    ],
  },
}));
