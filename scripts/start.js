// `npm start`: brings everything up and runs a first example. With arguments it is the `pawl` command.
import { spawnSync } from 'node:child_process';
import { inCheckout, main, root, say } from './checkout.js';
import { provideChromium } from './provide-chromium.js';
import { setUp } from './set-up.js';

const EXAMPLE = 'hello';

function pawl(args, stdout) {
  const options = { cwd: root, encoding: 'utf8', stdio: ['inherit', stdout, 'inherit'] };
  const result = spawnSync(process.execPath, [inCheckout('bin/pawl.js'), ...args], options);
  if (result.status !== 0) process.exit(result.status ?? 1);
  return result.stdout;
}

async function firstRun() {
  await setUp();
  await provideChromium().catch((error) => say(`Browser steps will not work yet. ${error.message}`));
  say('Starting Temporal and a worker');
  const { temporalUi } = JSON.parse(pawl(['up'], 'pipe'));
  pawl(['run', EXAMPLE], 'inherit');
  say(`
pawl is up. Try next:
  npm start -- list                 the workflows in definitions/
  npm start -- history ${EXAMPLE.padEnd(12)} the run that you just saw
  npm start -- new my-workflow      write your own
  npm start -- --help               every command
  npm start -- down                 stop what runs in the background`);
  if (temporalUi) say(`Every step of every run is in Temporal's web UI: ${temporalUi}`);
}

if (process.argv.length > 2) await import('./pawl.js');
else await main(firstRun);
