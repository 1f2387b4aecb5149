// Bundles the command line into one file. Finding and loading some 900 modules took most of a command's time.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** The worker has native parts and threads. The MCP SDK is large, and only one command needs it. */
const unbundledServers = {
  name: 'unbundled-servers',
  setup: ({ onResolve }) =>
    onResolve({ filter: /(worker|mcp)\/serve\.js$/ }, ({ path }) => ({
      path: `../${path.split('/').slice(-2).join('/')}`,
      external: true,
    })),
};

const { outputFiles } = await build({
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  entryPoints: ['dist/cli/main.js'],
  // As deep in dist/ as the modules that find the package's root from their own place.
  outfile: 'dist/cli/bundle.cjs',
  bundle: true,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's `main` requires its parts in a way that no bundler can follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  external: [
    '@aws-sdk/client-s3',
    '@temporalio/external-storage-s3*',
    'playwright-core',
    'ajv',
    'ws',
    'undici',
    'openai',
  ],
  // Code that is run from V8's cache cannot use `import()`, so that becomes `require()`.
  supported: { 'dynamic-import': false },
  plugins: [unbundledServers],
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: `'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
  minifyWhitespace: true,
  logLevel: 'warning',
  write: false,
});

// esbuild leaves a few characters in regexes as they are, and one such makes V8 hold the whole text at twice the size.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
for (const { path, text } of outputFiles) writeFileSync(path, text.replace(/[\u0080-\uffff]/g, escaped));
