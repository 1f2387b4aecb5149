import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../../protocol/errors.ts';
import { cachedProgram, findOnPath, isProgram } from '../find-program.ts';

const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const TIMEOUT_MS = 10 * 60_000;

/** The path of `program` in pawl's cache, under `name`, installed from the conda-forge package `from` if it is not there yet. */
export async function provideFromCondaForge(
  program: string,
  from: string,
  env: NodeJS.ProcessEnv,
  name = program,
): Promise<string> {
  const cached = cachedProgram(name, env);
  if (isProgram(cached)) return cached;
  const installer = INSTALLERS.map((name) => findOnPath(name, env)).find(Boolean);
  if (!installer) throw new Error(`none of ${INSTALLERS.join(', ')} is on PATH`);

  process.stderr.write(`Installing ${from} from conda-forge with ${basename(installer)}, as ${cached}\n`);
  // An environment cannot be moved, so each install has its own, and only a finished one is linked.
  const prefix = join(dirname(cached), '..', 'conda', `${name}-${randomUUID().slice(0, 8)}`);
  const installed = join(prefix, 'bin', program);
  try {
    const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge', from];
    await promisify(execFile)(installer, args, { env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 26 });
    if (!isProgram(installed)) throw new Error(`${from} has no program called ${program}`);
    await mkdir(dirname(cached), { recursive: true });
    await symlink(installed, join(prefix, 'link'));
    await rename(join(prefix, 'link'), cached);
    return cached;
  } catch (cause) {
    await rm(prefix, { recursive: true, force: true });
    throw new Error(`${basename(installer)} failed: ${messageOf(cause).trim().split('\n').at(-1)}`, { cause });
  }
}
