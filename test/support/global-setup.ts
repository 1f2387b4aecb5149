import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setUpForTests } from '../../scripts/set-up.js';

export default async function globalSetup() {
  await setUpForTests();
  // A supervisor ends when its project is deleted, so this also catches what a crashed test file left running.
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'pawl-test-')));
  process.env.PAWL_TEST_TMP = folder;
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
