import { existsSync, mkdirSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** A project folder. Both paths are absolute. */
export interface Project {
  root: string;
  /** Where pawl keeps its state: `.pawl/` in the root, unless `PAWL_STATE_DIR` names another folder. */
  stateDir: string;
  /** A folder of Flows that a client was told to use in place of `Flow/`. Workers know of none. */
  flowDir?: string;
  /** Set while a worker runs an errand for a command: that command's environment and directory. */
  shell?: Shell;
}

export interface Shell {
  env: Record<string, string | undefined>;
  cwd: string;
}

export const shellOf = ({ shell }: Project): Shell => shell ?? { env: process.env, cwd: process.cwd() };

const PROJECT_FOLDERS = ['definitions', 'workflows', '.pawl'];

export function projectAt(root: string, stateDir = process.env.PAWL_STATE_DIR): Project {
  return { root: resolve(root), stateDir: resolve(root, stateDir || '.pawl') };
}

/** The nearest folder upward that holds a project, else `from` itself. */
export function findProject(from: string): Project {
  for (let folder = resolve(from); ; folder = dirname(folder)) {
    if (PROJECT_FOLDERS.some((name) => existsSync(join(folder, name)))) return projectAt(folder);
    if (dirname(folder) === folder) return projectAt(from);
  }
}

/** A folder in the project's state, made if need be, and private to the user. */
export function stateFolder(project: Project, ...names: string[]): string {
  const folder = join(project.stateDir, ...names);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export const databaseFile = (project: Project) => join(project.stateDir, 'temporal.db');

export const socketFolder = (project: Project) => join(project.stateDir, 'supervisor');

export const logFile = (project: Project, name: 'supervisor' | 'server' | 'worker' | 'practice') =>
  join(project.stateDir, 'logs', `${name}.log`);

/** A path from the project's root if it lies there, as a problem names a file. Any other is left as it is. */
export function shownPath(project: Project, path: string): string {
  const inProject = relative(project.root, path);
  return inProject.split(sep)[0] === '..' || isAbsolute(inProject) ? path : inProject;
}
