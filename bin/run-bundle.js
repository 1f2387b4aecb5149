import module from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runWithCodeCache } from './code-cache.js';

/**
 * Runs a bundle of dist/, and keeps V8's compiled code, as compiling is over a third of a start.
 * @returns A function that writes the compiled code now. Otherwise it is written at exit.
 */
export function runBundle(name, command) {
  const file = fileURLToPath(new URL(`../dist/${name}`, import.meta.url));
  if (!module.enableCompileCache) return runWithCodeCache(file, command);
  module.enableCompileCache(join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'pawl', 'compiled'));
  module.createRequire(import.meta.url)(file);
  return module.flushCompileCache;
}
