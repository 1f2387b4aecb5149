import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TestProject } from 'vitest/node';
import { setUpForTests } from '../../scripts/set-up.js';
import { quickTemporal } from './quick-temporal.ts';

export default async function globalSetup({ config }: TestProject) {
  await setUpForTests();
  // Imported only now, as the set-up may have just installed esbuild.
  const { bundleCommands } = await import('../../scripts/bundle.js');
  await bundleCommands({ entryPoints: ['test/support/command-host.mjs'], outfile: 'dist/cli/command-host.cjs' });
  // A supervisor ends when its project is deleted, so this also catches what a crashed test file left running.
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'pawl-test-')));
  process.env.PAWL_TEST_TMP = folder;
  process.env.PAWL_TEST_PLAIN_TEMPORAL ??= process.env.PAWL_TEMPORAL_BIN!;
  process.env.PAWL_TEMPORAL_BIN = quickTemporal(process.env.PAWL_TEST_PLAIN_TEMPORAL, folder);
  // The soak's processes live long, and it watches their memory.
  if (config.mode !== 'soak') {
    const quickNode = fileURLToPath(new URL('quick-node.cjs', import.meta.url));
    process.env.PAWL_TEST_NODE_OPTIONS = `--require ${JSON.stringify(quickNode)}`;
  }
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
