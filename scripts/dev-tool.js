// Runs a tool of the checkout, such as vitest or tsx, with the build and the programs that tests need.
import { spawnSync } from 'node:child_process';
import { inCheckout, main, root } from './checkout.js';
import { setUpForTests } from './set-up.js';

const [tool, ...args] = process.argv.slice(2);

await main(async () => {
  await setUpForTests();
  const { status, error } = spawnSync(inCheckout('node_modules/.bin', tool), args, { cwd: root, stdio: 'inherit' });
  if (error) throw error;
  process.exitCode = status ?? 1;
});
