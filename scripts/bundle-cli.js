// Bundles the command line into one file. Finding and loading some 900 modules took most of a command's time.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** The worker has native parts and threads, so it stays as it is built. */
const unbundledWorker = {
  name: 'unbundled-worker',
  setup: ({ onResolve }) =>
    onResolve({ filter: /worker\/serve\.js$/ }, () => ({ path: '../worker/serve.js', external: true })),
};

await build({
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  entryPoints: ['dist/cli/main.js'],
  // As deep in dist/ as the modules that find the package's root from their own place.
  outfile: 'dist/cli/bundle.cjs',
  bundle: true,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's `main` requires its parts in a way that no bundler can follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  external: ['playwright-core', 'ajv', 'ws'],
  plugins: [unbundledWorker],
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: `'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
  minifyWhitespace: true,
  logLevel: 'warning',
});
