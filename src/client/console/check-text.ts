import { resolve } from 'node:path';
import { isError } from '../../formats/problem.ts';
import { quote } from '../../formats/wording.ts';
import { graphOf } from '../../plan/graph.ts';
import type { CatalogEntry } from '../../project/catalog/catalog.ts';
import { compileEntry, openUnsaved } from '../../project/catalog/catalog.ts';
import { unsavedSource } from '../../project/catalog/read-source.ts';
import { type Project, shownPath } from '../../project/folder/project.ts';
import { PawlError } from '../../protocol/errors.ts';
import type { Graph } from '../../protocol/graph.ts';
import { findEntry } from '../definitions/definitions.ts';
import type { Problem } from '../types.ts';
import { type FileVersion, readDefinitionText, spelledLike } from './definition-text.ts';
import { isEditable } from './editable-path.ts';

export interface TextCheck {
  id: string;
  format: CatalogEntry['format'];
  problems: Problem[];
  /** Absent if it cannot be compiled. */
  graph?: Graph;
  /** False if it cannot be compiled, or if its id does not lead to it alone. */
  runnable: boolean;
}

/** What `validate` and `graph` would say if `text` were saved as `file`. */
export function checkDefinitionText(project: Project, file: string, text: string): TextCheck {
  const path = resolve(project.root, file);
  const bytes = isEditable(project, file) ? spelledLike(path, text) : Buffer.from(text);
  const { entry, all } = openUnsaved(project, path, unsavedSource(project, path, bytes));
  const { plan, problems } = compileEntry(project, entry, 'check', all);
  const hasId = all.includes(entry) && !entry.problems.some(isError);
  return { id: entry.id, format: entry.format, problems, graph: plan && graphOf(plan), runnable: hasId && !!plan };
}

/** @throws PawlError `refused` unless a start of `id` would run this file, in this version. */
export function requireShown(project: Project, id: string, { file, version }: FileVersion): void {
  if (readDefinitionText(project, file).version !== version) {
    throw new PawlError('refused', `Nothing was started: ${file} has just changed on disk. Read it, and run it again.`);
  }
  const found = findEntry(project, id).file;
  if (found === resolve(project.root, file)) return;
  const cause = `${quote(id)} names ${shownPath(project, found)}, and not ${file}`;
  throw new PawlError('refused', `Nothing was started: ${cause}. Give one of the two another id.`);
}
