import { defineConfig } from 'vitest/config';

/** Generous, since a loaded machine must not fail a test that is right. */
const timeouts = { testTimeout: 180_000, hookTimeout: 180_000 };
const endToEnd = { ...timeouts, globalSetup: 'test/support/global-setup.ts' };

export default defineConfig(({ mode }) => ({
  test: {
    maxWorkers: 2,
    projects:
      mode === 'soak'
        ? [{ test: { ...endToEnd, name: 'soak', include: ['test/soak/**/*.soak.ts'], testTimeout: 0 } }]
        : [
            { test: { ...timeouts, name: 'unit', include: ['src/**/*.test.ts'] } },
            { test: { ...endToEnd, name: 'end-to-end', include: ['test/**/*.test.ts'] } },
          ],
  },
}));
