import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, realpathSync, renameSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parseSource } from '../../formats/source/parse-source.ts';
import { graphOf } from '../../plan/graph.ts';
import type { CatalogEntry } from '../../project/catalog/catalog.ts';
import { compileEntry, isDefinitionName, listDefinitions, openUnsaved } from '../../project/catalog/catalog.ts';
import { shownPath } from '../../project/catalog/read-source.ts';
import { isShipped } from '../../project/catalog/shipped.ts';
import type { Project } from '../../project/folder/project.ts';
import { readText } from '../../project/system/read-text.ts';
import { explaining, PawlError } from '../../protocol/errors.ts';
import type { Graph } from '../../protocol/graph.ts';
import { placeFlow } from '../flows/flow-files.ts';
import type { Problem } from '../types.ts';

/** Every `file` here is relative to the project, if it lies there. */
export type ListedFile = Pick<CatalogEntry, 'id' | 'file' | 'format' | 'hidden'> & { shipped: boolean };

export interface DefinitionText {
  file: string;
  /** The file's content, with "\n" for every line ending. */
  text: string;
  /** A hash of the content. A save or a delete must give it back, so that nobody else's edit is overwritten. */
  version: string;
  editable: boolean;
}

export interface TextCheck {
  id: string;
  format: CatalogEntry['format'];
  problems: Problem[];
  /** Absent if it cannot be compiled. */
  graph?: Graph;
}

export interface Save {
  file: string;
  text: string;
  /** The `version` of the text that was edited; null for a new file. */
  version: string | null;
}

/** The workflows that are one JSON or YAML file each. */
export function listDefinitionFiles(project: Project): ListedFile[] {
  return listDefinitions(project)
    .filter(({ file }) => isDefinitionName(basename(file)))
    .map(({ id, file, format, hidden }) => ({
      id,
      file: shownPath(project, file),
      format,
      hidden,
      shipped: isShipped(project, file),
    }));
}

export function readDefinitionText(project: Project, file: string): DefinitionText {
  const path = resolve(project.root, file);
  const editable = isEditable(project, file);
  const isListed = () => listDefinitionFiles(project).some((listed) => listed.file === file);
  const written = editable || isListed() ? contentOf(path) : undefined;
  if (written === undefined) throw new PawlError('not-found', `This project has no definition file ${file}.`);
  return { file: shownPath(project, path), text: written.replace(/\r\n?/g, '\n'), version: hash(written), editable };
}

/** What `validate` and `graph` would say if `text` were saved as `file`. */
export function checkDefinitionText(project: Project, file: string, text: string): TextCheck {
  const path = resolve(project.root, file);
  const entry = openUnsaved(project, path, parseSource(shownPath(project, path), text));
  const { plan, problems } = compileEntry(project, entry, 'check');
  return { id: entry.id, format: entry.format, problems, graph: plan && graphOf(plan) };
}

/** Saves atomically. It is synchronous, so that no other request comes between the version check and the write. */
export function saveDefinitionText(project: Project, { file, text, version }: Save, renameTo = file): DefinitionText {
  const [from, to] = [editablePath(project, file), editablePath(project, renameTo)];
  const before = requireUnchanged(project, file, version);
  if (to !== from) requireUnchanged(project, renameTo, null);
  explaining(`Cannot write ${renameTo}`, () => {
    mkdirSync(dirname(to), { recursive: true });
    if (to !== from && before !== undefined) renameSync(from, to);
    writeFileAtomic.sync(to, before?.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text);
  });
  return readDefinitionText(project, renameTo);
}

/** Writes a new Flow; or with `from`, gives that one the name and the text, in its own folder. */
export function saveFlowAs(project: Project, name: string, text: string, from?: Omit<Save, 'text'>): DefinitionText {
  const file = shownPath(project, placeFlow(project, name).file);
  if (!from) return saveDefinitionText(project, { file, text, version: null });
  return saveDefinitionText(project, { ...from, text }, join(dirname(from.file), basename(file)));
}

/** Returns the file's content. @throws PawlError `refused` unless it has this version. Null means "no file". */
export function requireUnchanged(project: Project, file: string, version: string | null): string | undefined {
  const written = contentOf(editablePath(project, file));
  if ((written === undefined ? null : hash(written)) === version) return written;
  if (version === null) {
    throw new PawlError('refused', `${file} already exists, and was left as it is. Choose another name.`);
  }
  const fate = written === undefined ? 'was removed from the disk' : 'changed on disk';
  throw new PawlError('refused', `${file} ${fate} after you opened it, so nothing was written.`);
}

function contentOf(path: string): string | undefined {
  return existsSync(path) ? explaining(`Cannot read ${path}`, () => readText(path)) : undefined;
}

const hash = (text: string) => createHash('sha256').update(text).digest('hex');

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
