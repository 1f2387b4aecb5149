// The `pawl` command in a checkout, which first sets up what is missing.
import { load, main, root } from './checkout.js';
import { provideChromium } from './provide-chromium.js';
import { setUp } from './set-up.js';

await main(async () => {
  await setUp();
  if (process.argv[2] === 'setup-chrome') await provideChromium();
});

// npm moves to the root, but a path on the command line is meant from where it was typed.
if (process.env.INIT_CWD?.startsWith(root)) process.chdir(process.env.INIT_CWD);
// In this process, so that the terminal and Ctrl-C reach the command as they would reach `pawl`.
await load('bin/pawl.js');
