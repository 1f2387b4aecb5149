import { renameSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { root } from './checkout.js';

/** Bundles a program into one CommonJS file for bin/run-bundle.js. `options` are esbuild's. */
export async function bundle({ external = [], ...options }) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    target: 'node20',
    // jsonc-parser's `main` requires its parts in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    external: ['@aws-sdk/client-s3', '@temporalio/external-storage-s3*', 'playwright-core', 'ws', 'undici', ...external],
    // Code that is run from V8's cache cannot use `import()`, so that becomes `require()`.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: `'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
    logLevel: 'warning',
    write: false,
    ...options,
  });
  for (const { path, text } of outputFiles) replaceFile(path, text.replace(/[\u0080-\uffff]/g, escaped));
}

/** esbuild leaves a few characters in regexes as they are, and one such makes V8 hold the whole text at twice the size. */
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Atomically, as a command or a worker may be starting meanwhile. */
export function replaceFile(path, text) {
  writeFileSync(`${path}.new`, text);
  renameSync(`${path}.new`, path);
}
