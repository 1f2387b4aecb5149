// Bundles the practice sites' page scripts with their editors, so that those stay dev dependencies.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  entryPoints: [
    { in: 'src/practice/x/page/main.ts', out: 'x' },
    { in: 'src/practice/x/page/style.css', out: 'x' },
    { in: 'src/practice/linkedin/page/main.ts', out: 'linkedin' },
    { in: 'src/practice/linkedin/page/style.css', out: 'linkedin' },
    { in: 'src/practice/common.css', out: 'common' },
  ],
  outdir: 'dist/practice/assets',
  bundle: true,
  minify: true,
  // Draft.js expects Node's `global`.
  define: { global: 'globalThis' },
  logLevel: 'warning',
});
