// `npm run build`, and with --prepare the step that npm runs after an install and before it packs.
import { existsSync } from 'node:fs';
import { inCheckout, main, say } from './checkout.js';
import { compile } from './compile.js';
import { installPackages } from './install-packages.js';

const PACK_FIRST =
  'npm cannot build pawl during a global install. Use: npm install --global "$(npm pack --silent URL_OR_FOLDER)"';

await main(async () => {
  if (!process.argv.includes('--prepare')) await installPackages();
  if (existsSync(inCheckout('node_modules/typescript'))) await compile();
  // For a global install from a git URL, npm builds without the devDependencies, and then links to a folder that it deletes.
  else if (process.env.npm_config_global === 'true') throw new Error(PACK_FIRST);
  else say('pawl was not built, as its devDependencies are not installed. `npm run build` does both.');
});
