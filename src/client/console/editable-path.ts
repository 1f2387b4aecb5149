import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isDefinitionName } from '../../project/catalog/catalog.ts';
import type { Project } from '../../project/folder/project.ts';
import { PawlError } from '../../protocol/errors.ts';

/** Whether the console may write this file: it must be a definition of the project, and so must what it links to. */
export function isEditable({ root }: Project, file: string): boolean {
  const path = resolve(root, file);
  const real = followLinks(path);
  return (
    real !== undefined && holdsDefinition(relative(root, path)) && holdsDefinition(relative(realpathSync(root), real))
  );
}

/** The absolute path. @throws PawlError `refused` unless the console may write there. */
export function editablePath(project: Project, file: string): string {
  if (isEditable(project, file)) return resolve(project.root, file);
  throw new PawlError(
    'refused',
    `${file} is not a definition file inside this project, so the console does not change it. ` +
      'It writes JSON and YAML files in definitions/ and workflows/, and *.Flow.json files.',
  );
}

function holdsDefinition(inProject: string): boolean {
  const parts = inProject.split(sep);
  const name = basename(inProject);
  if (parts.some((part) => part.startsWith('.') || part === 'node_modules') || !isDefinitionName(name)) return false;
  if (name.endsWith('.Flow.json') || parts[0] === 'definitions') return true;
  return parts[0] === 'workflows' && parts.length === 2 && name.toLowerCase() !== 'state.json';
}

/** Where a write would land, though the file may not exist yet. Undefined for a dangling link or an unusable path. */
function followLinks(path: string): string | undefined {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  } catch {
    return undefined;
  }
  const folder = followLinks(dirname(path));
  return folder && join(folder, basename(path));
}
