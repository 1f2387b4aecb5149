import { spawnSync } from 'node:child_process';
import { eventually } from './eventually.ts';

/** A zombie counts as gone: in a container nobody may ever reap it. */
export function isAlive(pid: number): boolean {
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout);
}

export async function untilGone(...pids: number[]): Promise<void> {
  await eventually(() => !pids.some(isAlive));
}

/** Does nothing if the process has ended. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error: any) {
    if (error.code !== 'ESRCH') throw error;
  }
}
