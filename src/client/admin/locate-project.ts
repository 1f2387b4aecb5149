import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { findProject, type Project, projectAt } from '../../project/folder/project.ts';
import { PawlError } from '../../protocol/errors.ts';

export type { Project };

/** The project in `folder`, or without one the nearest project upward from the working directory. */
export function locateProject(folder?: string, flowDir = process.env.FLOW_DIR): Project {
  if (folder !== undefined && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new PawlError('not-found', `There is no project folder at ${folder}. Check the path, or create the folder.`);
  }
  const project = folder === undefined ? findProject(process.cwd()) : projectAt(folder);
  return { ...project, ...(flowDir && { flowDir: resolve(flowDir) }) };
}
