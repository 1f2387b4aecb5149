import { spawn } from 'node:child_process';
import { onTestFinished } from 'vitest';

/** Runs module code, which may import TypeScript, in a process that the test can kill. */
export function spawnModule(code: string) {
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', code], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}
