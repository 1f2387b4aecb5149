import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

/**
 * Node and tsx take a file's module system from the nearest package.json, where bun looks at the file. This hook
 * makes an ES module of each of the user's files, unless it is plainly CommonJS.
 */
const MODULE_HOOKS = String.raw`
import { readFileSync } from 'node:fs';
const USERS_SCRIPT = /^file:(?!.*\/node_modules\/).*(\.[jt]sx?|\/[^./]+)$/;
const COMMONJS = /\b(require\(|module\.exports\b|exports\.\w+\s*=)/;
const ES_MODULE = /^(import[\s{*'"]|export\s|(\S.*\s)?await\s)|\bimport\.meta\b/m;
export async function resolve(specifier, context, nextResolve) {
  const resolved = await nextResolve(specifier, context);
  if (!USERS_SCRIPT.test(resolved.url)) return resolved;
  const source = readFileSync(new URL(resolved.url), 'utf8');
  return COMMONJS.test(source) && !ES_MODULE.test(source) ? resolved : { ...resolved, format: 'module' };
}`;

// A data URL needs no file of its own, so it is the same from source and from a build.
const moduleUrl = (source: string) => `data:text/javascript;base64,${Buffer.from(source).toString('base64')}`;

/** The flags with which Node runs a script that was written for bun. */
export function nodeFlags(script: string): string[] {
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
  // Bun offers `require`, `__filename` and `__dirname` in ES modules too.
  const preload = `
    import { createRequire, register } from 'node:module';
    import { dirname } from 'node:path';
    register(${JSON.stringify(moduleUrl(MODULE_HOOKS))});
    const file = ${JSON.stringify(realpathSync(script))};
    Object.assign(globalThis, { require: createRequire(file), __filename: file, __dirname: dirname(file) });`;
  // Registered ahead of tsx, the hook lies beneath it, so that tsx builds on its answer.
  return ['--import', moduleUrl(preload), '--import', tsx];
}
