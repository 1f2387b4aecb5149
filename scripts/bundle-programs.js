// Bundles the command line and the worker. Finding and loading some 900 modules took most of the start of each.
// A bundle lies as deep in dist/ as the modules that find the package's files from their own place.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { posix } from 'node:path';
import { bundle, replaceFile } from './bundle.js';
import { inCheckout } from './checkout.js';

const SDK = '@temporalio/worker/lib';
const SDK_THREAD = 'workflow-worker-thread';

/** Leaves the imports that match `filter` out of a bundle, if `locate` says where the bundle finds them. */
const leaveOut = (filter, locate) => ({
  name: 'leave-out',
  setup: ({ onResolve }) =>
    onResolve({ filter }, (wanted) => {
      const path = locate(wanted);
      return path ? { path, external: true } : undefined;
    }),
});

await bundle({
  entryPoints: ['dist/cli/main.js'],
  outfile: 'dist/cli/bundle.cjs',
  external: ['ajv', 'openai'],
  // Temporal's worker and the MCP SDK are large, and only one command needs each.
  plugins: [leaveOut(/(worker|mcp)\/serve\.js$/, ({ path }) => `../${path.split('/').slice(-2).join('/')}`)],
  minifyWhitespace: true,
});

// The SDK runs workflow code in threads, each of which loads much of the SDK again. So they get a bundle too.
await bundle({
  entryPoints: { 'main-bundle': 'dist/worker/kept-worker.js', 'thread-bundle': `${SDK}/workflow/${SDK_THREAD}` },
  outdir: 'dist/worker',
  outExtension: { '.js': '.cjs' },
  plugins: [
    leaveOut(/\.node$/, ({ path }) => posix.join('@temporalio/core-bridge', path)),
    // The SDK's bundler brings webpack with it, and no worker calls it.
    leaveOut(/\/bundler\.js$/, () => `${SDK}/workflow/bundler`),
    leaveOut(/^\.\//, ({ kind, path, resolveDir }) => {
      if (kind !== 'require-resolve') return undefined;
      return path === `./${SDK_THREAD}` ? './thread.js' : posix.join(SDK, resolveDir.split(SDK)[1], path);
    }),
  ],
});
// The SDK's `source-map` package reads this from the folder that it runs in.
const mappings = createRequire(import.meta.resolve('@temporalio/worker')).resolve('source-map/lib/mappings.wasm');
replaceFile(inCheckout('dist/worker/mappings.wasm'), readFileSync(mappings));

// A worker seldom gets to exit, so its compiled code is written once it has started.
for (const name of ['main', 'thread']) {
  const launcher = `import { runBundle } from '../../bin/run-bundle.js';
setTimeout(runBundle('worker/${name}-bundle.cjs'), 3000).unref();
`;
  replaceFile(inCheckout(`dist/worker/${name}.js`), launcher);
}
