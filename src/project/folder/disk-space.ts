import { statfsSync } from 'node:fs';
import { orUndefined } from '../../protocol/errors.ts';
import type { Project } from './project.ts';

/** With less free space than this, SQLite cannot be counted on to commit. */
const MIN_FREE_BYTES = 2 * 1024 * 1024;

/** The free space on the state folder's disk. Undefined if the folder does not exist. */
export function freeBytes(project: Project): number | undefined {
  const disk = orUndefined(() => statfsSync(project.stateDir));
  // Some network file systems report no size at all.
  return disk?.blocks ? (process.getuid?.() === 0 ? disk.bfree : disk.bavail) * disk.bsize : undefined;
}

/** The cause and the next step, if the disk of the state folder is full. */
export function fullDisk(project: Project): string | undefined {
  if ((freeBytes(project) ?? Infinity) >= MIN_FREE_BYTES) return undefined;
  return `the disk that holds ${project.stateDir} is full. Free some space, and runs go on by themselves.`;
}
