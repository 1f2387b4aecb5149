import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { eventually } from './eventually.ts';
import { parseJson } from './site.ts';

export interface CommandOptions {
  /** Added to the project's environment; undefined removes a variable. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  stdin?: string;
}

export interface CommandResult {
  /** Null if a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
  /** stdout parsed, if it is one JSON document. */
  json: any;
}

export interface RunningCommand {
  child: ChildProcessWithoutNullStreams;
  /** What it has printed so far. */
  output: { stdout: string; stderr: string };
  printed(text: string | RegExp): Promise<void>;
  done: Promise<CommandResult>;
}

export function startCommand(program: string, args: string[], { env, cwd, stdin }: CommandOptions): RunningCommand {
  const child = spawn(program, args, { env, cwd });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(stdin);
  return {
    child,
    output,
    printed: (text) =>
      eventually(() => {
        const all = output.stdout + output.stderr;
        if (!(typeof text === 'string' ? all.includes(text) : text.test(all))) throw new Error(`No ${text} in: ${all}`);
      }),
    done: new Promise((resolve, reject) => {
      child.on('error', reject);
      child.on('close', (code) => resolve({ code, ...output, json: parseJson(output.stdout) }));
    }),
  };
}
