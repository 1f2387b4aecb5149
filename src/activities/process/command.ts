import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { findOnPath } from '../../project/system/find-program.ts';
import { messageOf } from '../../protocol/errors.ts';
import { StepError } from '../step-runner.ts';

export interface Command {
  /** What messages call it, in the middle of a sentence. */
  name: string;
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  stdin?: string;
  onStdout?(chunk: Buffer): void;
  onStderr?(chunk: Buffer): void;
  /** What to do about arguments that are too large, if not to use stdin. */
  tooLargeHint?: string;
}

/** Says why a spawn failed. The system reports a missing folder, program and interpreter all as ENOENT. */
export function startFailure(command: Command, error: unknown): StepError {
  const message = `Could not start ${command.name}: ${causeOf(command, error)}`;
  return new StepError(message, { code: 'unsent' }, { cause: error });
}

function causeOf({ program, args, cwd, env, tooLargeHint }: Command, error: unknown): string {
  if (!existsSync(cwd) || !statSync(cwd).isDirectory()) return `there is no folder ${cwd} to run it in. Check "cwd".`;
  const file = program.includes('/') ? resolve(cwd, program) : findOnPath(program, env);
  const parts: [label: string, text: string][] = [
    ...args.map((text): [string, string] => ['an argument', text]),
    ...Object.entries(env).map(([name, text]): [string, string] => [`the variable ${name}`, text]),
  ];
  const withNul = parts.find(([, text]) => text.includes('\0'));
  if (withNul) return `${withNul[0]} holds a NUL character, which only "stdin" can carry.`;

  switch ((error as NodeJS.ErrnoException).code) {
    case 'E2BIG': {
      const [label, text] = parts.reduce((most, part) => (part[1].length > most[1].length ? part : most));
      const size = `${Math.round(Buffer.byteLength(text) / 1024)} kB`;
      return (
        `its arguments and environment are more than the system allows (on Linux, 128 kB each); ${label} has ${size}. ` +
        (tooLargeHint ?? 'Pass large values through "stdin".')
      );
    }
    case 'ENOENT':
      if (file === undefined) return `${program} is not on the run's PATH. Install it, or add its folder to PATH.`;
      if (!existsSync(file)) return `there is no file ${file}.`;
      return `the interpreter in the first line of ${file} was not found. Check that line, and its line ending.`;
    case 'EACCES':
      return `${file ?? program} is not an executable file. Use chmod +x, or put its interpreter ahead of it.`;
    default:
      return messageOf(error);
  }
}
