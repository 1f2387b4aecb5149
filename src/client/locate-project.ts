import { statSync } from 'node:fs';
import { findProject, type Project, projectAt } from '../project/project.ts';
import { PawlError } from '../protocol/errors.ts';

export type { Project };

/** The project in `folder`, or without one the nearest project upward from the working directory. */
export function locateProject(folder?: string): Project {
  if (folder === undefined) return findProject(process.cwd());
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new PawlError('not-found', `There is no project folder at ${folder}. Check the path, or create the folder.`);
  }
  return projectAt(folder);
}
