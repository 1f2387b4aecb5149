import { spawn } from 'node:child_process';

export interface Command {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Child {
  /** The program's own process id. */
  pid: number | undefined;
  /** Resolves once the process is gone and all its output was passed on. */
  ended: Promise<ProcessExit>;
  kill(signal: NodeJS.Signals): void;
}

export interface ProcessExit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/**
 * The shell becomes the program, so that the pid is the program's. It leaves a watcher behind, which kills the
 * process group as soon as the pipe from the supervisor closes, however the supervisor ends.
 */
const TETHER = '(read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** Starts a program that cannot outlive this process. Unlike with `spawnTethered`, the program's daemons do. */
export function startChild({ argv, cwd, env }: Command, onOutput: (text: string) => void): Child {
  const child = spawn('/bin/sh', ['-c', TETHER, 'pawl', ...argv], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', onOutput);
  child.on('error', (error) => onOutput(`${error.message}\n`));
  child.on('exit', () => {
    child.stdio[3]?.destroy();
    // A process that the program started in another group may hold the output open.
    setTimeout(() => {
      for (const stream of child.stdio) stream?.destroy();
    }, 200).unref();
  });
  return {
    get pid() {
      return child.exitCode === null && child.signalCode === null ? child.pid : undefined;
    },
    ended: new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal }))),
    kill: (signal) => void child.kill(signal),
  };
}
