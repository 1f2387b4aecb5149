// `npm start`: brings everything up and runs a first example. With arguments it is the `pawl` command.
import { spawnSync } from 'node:child_process';
import { inCheckout, main, root, say } from './checkout.js';
import { provideChromium } from './provide-chromium.js';
import { setUp } from './set-up.js';

const EXAMPLE = 'hf-papers-to-x';

function pawl(args, stdout) {
  const options = { cwd: root, encoding: 'utf8', stdio: ['inherit', stdout, 'inherit'] };
  const result = spawnSync(process.execPath, [inCheckout('bin/pawl.js'), ...args], options);
  if (result.status !== 0) process.exit(result.status ?? 1);
  return result.stdout;
}

async function firstRun() {
  await setUp();
  const example = await provideChromium().then(
    () => [EXAMPLE, '--practice'],
    (error) => {
      say(`Browser steps will not work yet, so the example is one without a browser. ${error.message}`);
      return ['hello'];
    },
  );
  say('Starting Temporal and a worker');
  const { temporalUi } = JSON.parse(pawl(['up'], 'pipe'));
  pawl(['run', ...example], 'inherit');
  say(`
pawl is up. Try next:
  npm start -- list                 the workflows in definitions/
  npm start -- new my-workflow      write your own
  npm start -- --help               every command
  npm start -- down                 stop what runs in the background

A practice run posts only to stand-ins on this computer, and a second one repeats nothing:
  npm start -- run ${EXAMPLE} --practice [--fresh]

To post to your own X account, read docs/how-to/post-on-x-and-linkedin.md, then:
  npm start -- setup-chrome --target x
  npm start -- login x
  npm start -- run ${EXAMPLE} --dry-run
  npm start -- run ${EXAMPLE}
`);
  if (temporalUi) say(`Every step of every run is in Temporal's web UI: ${temporalUi}`);
}

if (process.argv.length > 2) await import('./pawl.js');
else await main(firstRun);
