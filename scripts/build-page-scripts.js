// Bundles the code that pawl runs inside pages, with its libraries.
import { build } from 'esbuild';
import { root } from './checkout.js';

await build({
  absWorkingDir: root,
  entryPoints: [
    { in: 'src/project/chrome/page-reader/index.ts', out: 'reader' },
    { in: 'src/record/page/index.ts', out: 'recorder' },
  ],
  outdir: 'dist/page-scripts',
  bundle: true,
  minify: true,
  globalName: 'pawl',
  logLevel: 'warning',
});
