import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isError } from '../../formats/problem.ts';
import { shownPath, unsavedSource } from '../../project/catalog/read-source.ts';
import type { Project } from '../../project/folder/project.ts';
import { explaining, PawlError } from '../../protocol/errors.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { placeFlow } from '../flows/flow-files.ts';
import { type DefinitionText, readDefinitionText } from './definition-text.ts';
import { editablePath } from './editable-path.ts';

/** Copies a file into the project, byte for byte. A Flow with mistakes is taken, so that they can be mended. */
export function importFlow(project: Project, fileName: string, bytes: Uint8Array): DefinitionText {
  const { value, problems } = unsavedSource(project, resolve(project.root, fileName), bytes);
  const components = isMap(value) && Array.isArray(value.components) ? value.components : undefined;
  const isComponent = (each: Value) => isMap(each) && (each.type === 'dialog' || each.type === 'logic');
  if (!components || (components.length > 0 && !components.some(isComponent))) {
    const why = problems.find(isError)?.message ?? 'It is no Flow, which has "components" that are dialogs and logics.';
    throw new PawlError('usage', `${fileName} was not imported. ${why}`);
  }
  const file = shownPath(project, placeFlow(project, fileName.replace(/(\.Flow)?\.json$/i, '')).file);
  const path = editablePath(project, file);
  explaining(`Cannot write ${file}`, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes, { flag: 'wx' });
  });
  return readDefinitionText(project, file);
}
