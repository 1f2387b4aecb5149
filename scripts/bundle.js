import { renameSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { root } from './checkout.js';

const EXTERNAL = [
  '@aws-sdk/client-s3',
  '@borgar/xlsx-convert',
  '@modelcontextprotocol/sdk',
  '@temporalio/external-storage-s3*',
  'playwright-core',
  'ajv',
  'feedsmith',
  'nodemailer',
  'numfmt',
  'standardwebhooks',
  'tinyglobby',
  'ws',
  'undici',
];

/**
 * Bundles a program into one CommonJS file for bin/run-bundle.js. `options` are esbuild's. The file must lie as deep
 * in dist/ as the modules that find the package's files from their own place.
 */
export async function bundle(options) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    target: 'node20',
    // jsonc-parser's `main` requires its parts in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    external: EXTERNAL,
    // Code that is run from V8's cache cannot use `import()`, so that becomes `require()`.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: `'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
    minifyWhitespace: true,
    logLevel: 'warning',
    write: false,
    ...options,
  });
  for (const { path, text } of outputFiles) replaceFile(path, text.replace(/[\u0080-\uffff]/g, escaped));
}

/** Bundles a program that runs pawl's commands. */
export const bundleCommands = (options) =>
  bundle({
    external: [...EXTERNAL, 'openai', 'papaparse'],
    ...options,
    plugins: [
      // Temporal's worker and the MCP SDK are large, and only one command needs each. So it is with the channels.
      leaveOut(
        /((worker|mcp)\/serve|notices\/try-channels)\.js$/,
        ({ path }) => `../${path.split('/').slice(-2).join('/')}`,
      ),
      ...(options.plugins ?? []),
    ],
  });

/** A plugin that leaves the imports that match `filter` out of a bundle, if `locate` says where it finds them. */
export const leaveOut = (filter, locate) => ({
  name: 'leave-out',
  setup: ({ onResolve }) =>
    onResolve({ filter }, (wanted) => {
      const path = locate(wanted);
      return path ? { path, external: true } : undefined;
    }),
});

/** esbuild leaves a few characters in regexes as they are, and one such makes V8 hold the whole text at twice the size. */
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Atomically, as a command or a worker may be starting meanwhile. */
export function replaceFile(path, content) {
  writeFileSync(`${path}.${process.pid}.new`, content);
  renameSync(`${path}.${process.pid}.new`, path);
}
