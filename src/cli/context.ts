import type { Command } from 'commander';
import { locateProject, type Project } from '../client/admin/locate-project.ts';

/** These options are accepted before or after any command. */
export interface GlobalOptions {
  project?: string;
  dir?: string;
  json?: true;
  verbose?: true;
}

/** The project that `--project` names, else the nearest one upward. */
export function projectOf(command: Command): Project {
  const { project, dir } = command.optsWithGlobals<GlobalOptions>();
  return locateProject(project, dir);
}
