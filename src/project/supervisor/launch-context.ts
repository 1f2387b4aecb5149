import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Project, shownPath } from '../folder/project.ts';
import { runFolder } from '../folder/run-files.ts';
import type { Launch } from './messages.ts';
import { readSeal, removeSeal, writeSeal } from './seal.ts';
import { ask } from './socket.ts';

const directoryFile = (project: Project, runId: string) => join(runFolder(project, runId), 'cwd');

/**
 * Lets a run see the environment and directory of the shell that starts it. The environment stays in the supervisor's
 * memory, with only its seal on disk and nothing in history, and is not handed over without a supervisor.
 */
export async function handOverLaunch(project: Project, runId: string, launch: Launch): Promise<void> {
  noteDirectory(project, runId, launch.cwd);
  if (!(await ask(project, 'putLaunch', { runId, launch }))) removeSeal(project, runId);
}

/** The shell that started a run. Undefined if that was on another machine, or the supervisor has restarted since. */
export async function fetchLaunch(project: Project, runId: string): Promise<Launch | undefined> {
  return (await ask(project, 'getLaunch', { runId }))?.launch;
}

/** The directory that a run was started from. Undefined if that was on another machine. */
export function notedDirectory(project: Project, runId: string): string | undefined {
  const file = directoryFile(project, runId);
  const noted = existsSync(file) && readFileSync(file, 'utf8');
  return noted ? resolve(project.root, noted) : undefined;
}

/** Like `notedDirectory`, but also undefined if the directory is no longer there. */
export function recallDirectory(project: Project, runId: string): string | undefined {
  const directory = notedDirectory(project, runId);
  return directory && existsSync(directory) ? directory : undefined;
}

export async function passLaunchOn(project: Project, from: string, runId: string): Promise<void> {
  const launch = await fetchLaunch(project, from);
  if (launch) return handOverLaunch(project, runId, launch);
  const seal = readSeal(project, from);
  if (seal) writeSeal(project, runId, seal);
  const directory = notedDirectory(project, from);
  if (directory) noteDirectory(project, runId, directory);
}

/** A directory within the project is noted from its root, so that it moves with the project and with a copy of that. */
function noteDirectory(project: Project, runId: string, directory: string): void {
  mkdirSync(runFolder(project, runId), { recursive: true, mode: 0o700 });
  writeFileSync(directoryFile(project, runId), shownPath(project, directory) || '.');
}
