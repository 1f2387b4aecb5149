// `npm run build`, and with --prepare the step that npm runs after an install and before it packs.
import { existsSync } from 'node:fs';
import { inCheckout, main, say } from './checkout.js';
import { compile } from './compile.js';
import { installPackages } from './install-packages.js';

await main(async () => {
  if (!process.argv.includes('--prepare')) await installPackages();
  if (existsSync(inCheckout('node_modules/typescript'))) await compile();
  else say('pawl was not built, as its devDependencies are not installed. `npm run build` does both.');
});
