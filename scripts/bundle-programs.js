// Bundles the command line and the worker. Finding and loading some 900 modules took most of the start of each.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { posix, relative, resolve } from 'node:path';
import { bundle, bundleCommands, leaveOut, replaceFile } from './bundle.js';
import { inCheckout } from './checkout.js';

const SDK = '@temporalio/worker/lib';
const SDK_THREAD = 'workflow-worker-thread';

// A command that a worker serves needs a tenth of the code. So all that is imported lazily gets a bundle of its own.
const lazyModules = new Set();
const leaveForLater = {
  name: 'leave-for-later',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import'
        ? { path: `./${relative(inCheckout('dist'), resolve(resolveDir, path))}`, namespace: 'later' }
        : undefined,
    );
    onLoad({ filter: /./, namespace: 'later' }, ({ path }) => {
      lazyModules.add(path);
      return { contents: `module.exports = require('./later.js').modules[${JSON.stringify(path)}]();` };
    });
  },
};
await bundleCommands({
  entryPoints: ['dist/cli/main.js'],
  outfile: 'dist/cli/bundle.cjs',
  plugins: [leaveOut(/^\.\/later\.js$/, ({ path }) => path), leaveForLater],
});
const loaders = [...lazyModules].map((path) => JSON.stringify(path)).map((path) => `${path}: () => require(${path})`);
await bundleCommands({
  stdin: { contents: `exports.modules = {${loaders}};`, resolveDir: inCheckout('dist') },
  outfile: 'dist/cli/later-bundle.cjs',
});
replaceFile(
  inCheckout('dist/cli/later.js'),
  `import { runBundle } from '../../bin/run-bundle.js';
export const { modules } = runBundle('cli/later-bundle.cjs').exports;
`,
);

// Only a worker whose project asks for notices loads this.
await bundle({ entryPoints: ['dist/notices/courier.js'], outfile: 'dist/notices/courier.cjs' });

// The SDK runs workflow code in threads, each of which loads much of the SDK again. So they get a bundle too.
await bundle({
  entryPoints: { 'main-bundle': 'dist/worker/kept-worker.js', 'thread-bundle': `${SDK}/workflow/${SDK_THREAD}` },
  outdir: 'dist/worker',
  outExtension: { '.js': '.cjs' },
  // Node prints the line of an uncaught error, and that goes into the worker's log.
  lineLimit: 200,
  plugins: [
    leaveOut(/notices\/courier\.js$/, () => '../notices/courier.cjs'),
    leaveOut(/\.node$/, ({ path }) => posix.join('@temporalio/core-bridge', path)),
    // The SDK's bundler brings webpack with it, and no worker calls it.
    leaveOut(/\/bundler\.js$/, () => `${SDK}/workflow/bundler`),
    // The SDK looks a few of its own files up by name.
    leaveOut(/^\.\//, ({ kind, path, resolveDir }) => {
      if (kind !== 'require-resolve') return undefined;
      return path === `./${SDK_THREAD}` ? './thread.js' : posix.join(SDK, resolveDir.split(SDK)[1], path);
    }),
  ],
});
// The SDK's `source-map` package reads this from the folder that it runs in.
const mappings = createRequire(import.meta.resolve('@temporalio/worker')).resolve('source-map/lib/mappings.wasm');
replaceFile(inCheckout('dist/worker/mappings.wasm'), readFileSync(mappings));

// The supervisor starts main.js, and the SDK thread.js. Both may be killed, so they write their compiled code early.
for (const name of ['main', 'thread']) {
  const launcher = `import { runBundle } from '../../bin/run-bundle.js';
setTimeout(runBundle('worker/${name}-bundle.cjs').keepCode, 3000).unref();
`;
  replaceFile(inCheckout(`dist/worker/${name}.js`), launcher);
}
