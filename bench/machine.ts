import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, machine, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { cachedProgram } from '../src/project/system/find-program.ts';

/** What lasts between runs of the benchmark. It lies in pawl's cache, beside the programs. */
export const cached = (name: string) => join(cachedProgram('..', process.env), 'bench', name);

export function versionOf(setting: 'PAWL_TEMPORAL_BIN' | 'CHROME_BIN'): string {
  const program = process.env[setting];
  if (!program) throw new Error(`${setting} is not set. Start the benchmark with \`npm run bench\`.`);
  return execFileSync(program, ['--version'], { encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function describeMachine(): string {
  const size = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const programs = [`Node ${process.version}`, versionOf('PAWL_TEMPORAL_BIN'), versionOf('CHROME_BIN')];
  return [`${size}, ${type()} ${machine()}`, ...programs].join('; ');
}
