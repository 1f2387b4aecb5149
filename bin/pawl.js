#!/usr/bin/env node
import module from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runWithCodeCache } from './code-cache.js';

const bundle = fileURLToPath(new URL('../dist/cli/bundle.cjs', import.meta.url));

// Compiling the bundle is over a third of a command's time, so V8's compiled code is kept.
if (module.enableCompileCache) {
  module.enableCompileCache(join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'pawl', 'compiled'));
  module.createRequire(import.meta.url)(bundle);
} else {
  const command = process.argv.slice(2).find((word) => /^[a-z][a-z-]*$/.test(word));
  runWithCodeCache(bundle, command);
}
