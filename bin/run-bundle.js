import module from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runWithCodeCache } from './code-cache.js';

/**
 * Runs a bundle of dist/, and keeps V8's compiled code, as compiling is over a third of a start.
 * @returns Its `exports`, and `keepCode`, which writes the compiled code now. Otherwise that is written at exit.
 */
export function runBundle(name) {
  const file = fileURLToPath(new URL(`../dist/${name}`, import.meta.url));
  const command = name.startsWith('cli/') ? process.argv.slice(2).find((word) => /^[a-z][a-z-]*$/.test(word)) : '';
  if (!module.enableCompileCache) return runWithCodeCache(file, command);
  module.enableCompileCache(join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'pawl', 'compiled'));
  return { exports: module.createRequire(import.meta.url)(file), keepCode: module.flushCompileCache };
}
