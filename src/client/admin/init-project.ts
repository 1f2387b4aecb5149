import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listDefinitions } from '../../project/catalog/catalog.ts';
import { type CatalogEntry, pickByName } from '../../project/catalog/formats/format.ts';
import { SHIPPED_FOLDER } from '../../project/catalog/shipped.ts';
import { packageRoot } from '../../project/folder/build.ts';
import { type Project, projectAt, shownPath } from '../../project/folder/project.ts';
import { explaining } from '../../protocol/errors.ts';

export { SHIPPED_FOLDER };

export interface InitFile {
  /** Relative to the project. */
  file: string;
  action: 'created' | 'extended' | 'kept' | 'skipped';
  /** Why the file was skipped. */
  reason?: string;
}

const IGNORED = ['.pawl/', '.env', 'workflows/state.json', 'workflows/.tmp/', 'agent-browser.json'];

/**
 * Adds what a project lacks: the shipped workflows, the browser targets and the lines of `.gitignore`. The workflows are
 * copies, so that an upgrade of pawl never changes what posts in the user's name.
 */
export function initProject(project: Project): InitFile[] {
  const { root } = project;
  const addAll = () => {
    const own = listDefinitions(project);
    const shipped = listDefinitions(projectAt(packageRoot));
    const definitions = shippedFiles().map((file) => addShipped(project, file, own, shipped));
    return [...definitions, copy(root, 'config/browser-targets.json'), extendGitignore(root)];
  };
  return explaining(`Cannot set up ${root}`, addAll, 'Put that right and run `pawl init` again.');
}

function shippedFiles(): string[] {
  const inside = (folder: string) =>
    readdirSync(join(packageRoot, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  return ['definitions', 'profiles', 'Flow']
    .flatMap(inside)
    .filter((file) => statSync(join(packageRoot, file)).isFile())
    .sort();
}

/** `original` is a path in pawl's package. A project may have its copy at that same path, where 0.1.0 put it. */
function addShipped(project: Project, original: string, own: CatalogEntry[], shipped: CatalogEntry[]): InitFile {
  const file = join(SHIPPED_FOLDER, original.replace(/^definitions\//, ''));
  const present = [original, file].find((each) => existsSync(join(project.root, each)));
  if (present) return { file: present, action: 'kept' };
  // A copy with the name of the user's own workflow could run in its place, and know nothing of what that has posted.
  const path = join(packageRoot, original);
  const entries = shipped.filter((entry) => path === entry.file || path.startsWith(`${entry.file}/`));
  for (const name of entries.flatMap(({ id, aliases }) => [id, ...aliases])) {
    const owner = pickByName(own, name);
    if (owner) return { file, action: 'skipped', reason: `"${name}" already names ${shownPath(project, owner.file)}` };
  }
  return copy(project.root, original, file);
}

function copy(root: string, original: string, file = original): InitFile {
  const path = join(root, file);
  if (existsSync(path)) return { file, action: 'kept' };
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, readFileSync(join(packageRoot, original)), { flag: 'wx' });
  return { file, action: 'created' };
}

function extendGitignore(root: string): InitFile {
  const file = '.gitignore';
  const path = join(root, file);
  const before = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  const present = (before ?? '').split('\n').map((line) => line.trim());
  const missing = IGNORED.filter((line) => !present.includes(line));
  if (missing.length === 0) return { file, action: 'kept' };
  appendFileSync(path, `${before && !before.endsWith('\n') ? '\n' : ''}${missing.join('\n')}\n`);
  return { file, action: before === undefined ? 'created' : 'extended' };
}
