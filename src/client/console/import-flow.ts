import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isError } from '../../formats/problem.ts';
import { unsavedSource } from '../../project/catalog/read-source.ts';
import { type Project, shownPath } from '../../project/folder/project.ts';
import { explaining, PawlError } from '../../protocol/errors.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { placeFlow } from '../flows/flow-files.ts';
import { type DefinitionText, readDefinitionText } from './definition-text.ts';
import { editablePath } from './editable-path.ts';

const NO_FLOW = { message: 'It is not a Flow.', hint: 'A Flow has "components", which are dialogs and logics.' };

/** Copies a file into the project, byte for byte. A Flow with mistakes is taken, so that they can be mended. */
export function importFlow(project: Project, fileName: string, bytes: Uint8Array): DefinitionText {
  const { value, problems } = unsavedSource(project, resolve(project.root, fileName), bytes);
  const components = isMap(value) && Array.isArray(value.components) ? value.components : undefined;
  const isComponent = (each: Value) => isMap(each) && ('prompt' in each || /^(dialog|logic)$/i.test(String(each.type)));
  if (!components || (components.length > 0 && !components.some(isComponent))) {
    const { message, hint } = problems.find(isError) ?? NO_FLOW;
    throw new PawlError('usage', `${fileName} was not imported. ${message} ${hint ?? ''}`.trim());
  }
  const file = shownPath(project, placeFlow(project, fileName.replace(/(\.Flow)?\.json$/i, '')).file);
  const path = editablePath(project, file);
  explaining(`Cannot write ${file}`, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes, { flag: 'wx' });
  });
  return readDefinitionText(project, file);
}
