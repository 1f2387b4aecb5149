import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, unlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { decodeAnyText, encodeLike } from '../../formats/source/decode-text.ts';
import type { CatalogEntry } from '../../project/catalog/catalog.ts';
import { isDefinitionName, listDefinitions, scanDefinitions } from '../../project/catalog/catalog.ts';
import { isShipped } from '../../project/catalog/shipped.ts';
import { type Project, shownPath } from '../../project/folder/project.ts';
import { readText } from '../../project/system/read-text.ts';
import { explaining, orUndefined, PawlError } from '../../protocol/errors.ts';
import { placeFlow } from '../flows/flow-files.ts';
import { editablePath, isEditable } from './editable-path.ts';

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

export type FileVersion = Pick<DefinitionText, 'file' | 'version'>;

export interface Save {
  file: string;
  text: string;
  /** The `version` of the text that was edited; null for a new file. */
  version: string | null;
}

/** The workflows that are one JSON or YAML file each, also those whose id another has taken. */
export function listDefinitionFiles(project: Project): ListedFile[] {
  return [...new Map(scanDefinitions(project).map((entry) => [entry.file, entry])).values()]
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

/** The file that a vanished one was most likely renamed to: it shares the most lines with its text, and over half. */
export function findRenamed(project: Project, text: string): string | undefined {
  const linesOf = (whole: string) => new Set(whole.split('\n').filter((line) => /[\p{L}\p{N}]/u.test(line)));
  const wanted = linesOf(text);
  const likeness = (file: string) => {
    const lines = linesOf(orUndefined(() => readDefinitionText(project, file).text) ?? '');
    return [...lines].filter((line) => wanted.has(line)).length / Math.max(lines.size, wanted.size);
  };
  return listDefinitionFiles(project)
    .flatMap(({ file }) => (isEditable(project, file) ? { file, share: likeness(file) } : []))
    .filter(({ share }) => share > 0.5)
    .sort((a, b) => b.share - a.share)[0]?.file;
}

/** Saves atomically. It is synchronous, so that no other request comes between the version check and the write. */
export function saveDefinitionText(project: Project, { file, text, version }: Save, renameTo = file): DefinitionText {
  const [from, to] = [editablePath(project, file), editablePath(project, renameTo)];
  const before = requireUnchanged(project, file, version);
  if (to !== from) requireUnchanged(project, renameTo, null);
  explaining(`Cannot write ${renameTo}`, () => {
    mkdirSync(dirname(to), { recursive: true });
    if (to !== from && before !== undefined) renameSync(from, to);
    writeFileAtomic.sync(to, spelledLike(to, text));
  });
  return readDefinitionText(project, renameTo);
}

/** The text in the encoding of the file that is there, and with the line ending that most of its lines have. */
export function spelledLike(path: string, text: string): Buffer {
  const bytes = orUndefined(() => readFileSync(path)) ?? Buffer.of();
  const endings: string[] = decodeAnyText(bytes).match(/\r\n?|\n/g) ?? [];
  const uses = (ending: string) => endings.filter((each) => each === ending).length;
  const usual = ['\n', '\r\n', '\r'].reduce((most, ending) => (uses(ending) > uses(most) ? ending : most));
  return encodeLike(bytes, text.replace(/\r\n?|\n/g, usual));
}

/** Writes a new Flow; or with `from`, gives that one the name and the text, in its own folder. */
export function saveFlowAs(project: Project, name: string, text: string, from?: FileVersion): DefinitionText {
  const file = shownPath(project, placeFlow(project, name).file);
  if (!from) return saveDefinitionText(project, { file, text, version: null });
  return saveDefinitionText(project, { ...from, text }, join(dirname(from.file), basename(file)));
}

/** Removes a file that the catalog passes over, as when another has its id. `pawl delete` takes the others. */
export function deleteUnlisted(project: Project, file: string): boolean {
  if (isListedFile(project, file)) return false;
  explaining(`Cannot delete ${file}`, () => unlinkSync(editablePath(project, file)));
  return true;
}

export function isListedFile(project: Project, file: string): boolean {
  const path = editablePath(project, file);
  return listDefinitions(project).some((entry) => entry.file === path);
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
