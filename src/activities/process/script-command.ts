import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { findOnPath, isProgram } from '../../project/system/find-program.ts';
import { fileFailure } from '../files/file-failure.ts';
import { StepError } from '../step-runner.ts';
import { nodeFlags } from './node-flags.ts';
import { parseShebang } from './shebang.ts';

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
