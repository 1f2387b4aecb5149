import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { cachedProgram } from '../../src/project/system/find-program.ts';

/** The folder of a package that pawl is tried on or compared with. It is installed once, apart from pawl's own. */
export async function npmPackage(name: string, version: string): Promise<string> {
  const prefix = join(cachedProgram('..', process.env), 'npm', `${name.replace('/', '+')}@${version}`);
  if (!existsSync(prefix)) await install(`${name}@${version}`, prefix);
  return join(prefix, 'node_modules', name);
}

/** The folder gets its name only when it is whole, so of two processes that install at once the first one wins. */
async function install(spec: string, prefix: string) {
  mkdirSync(dirname(prefix), { recursive: true });
  const draft = mkdtempSync(`${prefix}.draft-`);
  const flags = ['--prefix', draft, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  try {
    await promisify(execFile)('npm', ['install', ...flags, spec]);
    renameSync(draft, prefix);
  } catch (error) {
    if (!existsSync(prefix)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
