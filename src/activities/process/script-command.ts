import { existsSync, realpathSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { findOnPath, isProgram } from '../../project/system/find-program.ts';
import { fileFailure } from '../files/file-failure.ts';
import { StepError } from '../step-runner.ts';

const JAVASCRIPT_EXTENSION = /^\.([cm]?[jt]s|[jt]sx)$/;
const JAVASCRIPT_RUNTIMES = ['bun', 'node', 'tsx'];

/** The first of each list that is on PATH is used. */
const INTERPRETERS: Record<string, [string, ...string[]]> = {
  '.py': ['python3', 'python'],
  '.sh': ['bash', 'sh'],
  '.bash': ['bash'],
  '.zsh': ['zsh'],
  '.rb': ['ruby'],
  '.pl': ['perl'],
  '.php': ['php'],
  '.lua': ['lua'],
};

/** How to run an executor's script in place, whether or not it is executable. */
export async function scriptCommand(
  script: string,
  env: Record<string, string>,
): Promise<{ program: string; args: string[] }> {
  const shebang = parseShebang(await readStart(script));
  const extension = extname(script).toLowerCase();

  if (JAVASCRIPT_EXTENSION.test(extension) || JAVASCRIPT_RUNTIMES.includes(basename(shebang?.program ?? ''))) {
    const bun = findOnPath('bun', env);
    if (bun) return { program: bun, args: ['run', script] };
    return { program: process.execPath, args: [...nodeFlags(script), script] };
  }
  if (shebang) return { program: shebang.program, args: [...shebang.args, script] };
  const names = INTERPRETERS[extension];
  if (names) return { program: names.find((name) => findOnPath(name, env)) ?? names[0], args: [script] };
  if (isProgram(script)) return { program: script, args: [] };
  throw new StepError(`Cannot tell how to run the executor ${script}. Give it a #! line that names its interpreter.`, {
    code: 'unsent',
  });
}

async function readStart(script: string): Promise<string> {
  if (!existsSync(script)) {
    throw new StepError(`Executor not found: ${script}. The definition's "executor" is relative to workflows/.`, {
      code: 'unsent',
    });
  }
  try {
    const file = await open(script);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(512)).finally(() => file.close());
    return buffer.toString('utf8', 0, bytesRead);
  } catch (error) {
    throw fileFailure('read', script, error, 'unsent');
  }
}

/** The interpreter and its arguments from a script's `#!` line. `env` is skipped, as a bare name is found on PATH. */
export function parseShebang(script: string): { program: string; args: string[] } | undefined {
  const words = /^\uFEFF?#!(.*)/.exec(script)?.[1]?.trim().split(/\s+/) ?? [];
  const [first = '', ...rest] = words;
  const wrapped = rest[0] === '-S' ? rest.slice(1) : rest;
  const plainEnv = basename(first) === 'env' && !/^-|=/.test(wrapped[0] ?? '');
  const [program, ...args] = plainEnv ? wrapped : words;
  return program ? { program, args } : undefined;
}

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
function nodeFlags(script: string): string[] {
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
