import { join } from 'node:path';
import { orUndefined } from '../../protocol/errors.ts';
import { isDrill } from '../folder/drill-files.ts';
import type { Project } from '../folder/project.ts';
import { statOf } from '../system/stat-of.ts';
import { listDefinitions } from './catalog.ts';

export const notifyFile = (project: Project) => join(project.root, 'config', 'notify.json');

/** A workflow with the id "notify" reads that same file as its config. */
export const isNotifyFileTaken = (project: Project) =>
  orUndefined(() => listDefinitions(project).some(({ id }) => id === 'notify')) ?? false;

const LOOK_KEPT_MS = 60_000;
let lastLook: { file: string; at: number; isTaken: boolean } | undefined;

/** Whether the project has asked for notices. A drill shares the project's folder, but tells nobody. */
export function wantsNotices(project: Project): boolean {
  const stats = statOf(notifyFile(project));
  if (!stats || isDrill(project)) return false;
  const file = `${project.root} ${stats.mtimeMs}`;
  if (lastLook?.file !== file || Date.now() - lastLook.at > LOOK_KEPT_MS) {
    lastLook = { file, at: Date.now(), isTaken: isNotifyFileTaken(project) };
  }
  return !lastLook.isTaken;
}
