import { resolve } from 'node:path';
import { messageOf, PawlError } from '../../../protocol/errors.ts';
import { cachedProgram, findOnPath, isProgram } from '../find-program.ts';
import { provideFromCondaForge } from './conda-forge.ts';
import { TEMPORAL_RELEASE } from './temporal-release.ts';

const OFFICIAL_DOWNLOAD = 'https://temporal.download';

/** The `temporal` program that is already on this machine. Throws if the setting names something else. */
export function findTemporal(env: NodeJS.ProcessEnv): string | undefined {
  const setting = env.PAWL_TEMPORAL_BIN;
  if (!setting) return findOnPath('temporal', env) ?? [cachedProgram('temporal', env)].find(isProgram);
  if (isProgram(setting)) return resolve(setting);
  throw new PawlError(
    'environment',
    `PAWL_TEMPORAL_BIN is ${setting}, which is not an executable file. Correct it, or unset it to let pawl find temporal.`,
  );
}

/** Finds the `temporal` program, or else installs it in pawl's cache and says so on stderr. */
export async function provideTemporal(env: NodeJS.ProcessEnv, release = TEMPORAL_RELEASE): Promise<string> {
  const found = findTemporal(env);
  if (found) return found;

  const tried = ["PATH and pawl's cache: not there"];
  const base = env.PAWL_TEMPORAL_DOWNLOAD || OFFICIAL_DOWNLOAD;
  if (base !== 'off') {
    const file = cachedProgram('temporal', env);
    process.stderr.write(`Downloading temporal ${release.version} from ${base}, as ${file}\n`);
    try {
      const { downloadTemporal } = await import('./download-temporal.ts');
      await downloadTemporal(base, file, release);
      return file;
    } catch (error) {
      tried.push(`${base}: ${messageOf(error).trim().split('\n').at(-1)}`);
    }
  }
  try {
    return await provideFromCondaForge('temporal', `temporalio-cli=${release.version}`, env);
  } catch (error) {
    tried.push(`conda-forge: ${messageOf(error)}`);
  }
  throw new PawlError(
    'environment',
    [
      'pawl needs the temporal program, and could not get it.',
      ...tried.map((line) => `  - ${line}`),
      'Install it (`brew install temporal`, or see https://docs.temporal.io/cli) and put it on PATH or in PAWL_TEMPORAL_BIN.',
    ].join('\n'),
  );
}
