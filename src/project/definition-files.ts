import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import { type DefinitionFile, readDefinition } from '../formats/read-definition.ts';
import { parseSource, type Source, unreadableSource } from '../formats/source/parse-source.ts';
import { Place } from '../formats/source/place.ts';
import { quote } from '../formats/wording.ts';
import type { Project } from './project.ts';
import { readText } from './read-text.ts';

export interface FoundDefinition extends DefinitionFile {
  /** Absolute. */
  path: string;
}

const EXTENSION = /\.(jsonc?|ya?ml)$/i;
const NOT_DEFINITIONS = new Set(['package.json', 'package-lock.json', 'tsconfig.json']);

/** Every definition of the project, read afresh. Of two with one id, the first is kept and carries a warning. */
export function scanDefinitions(project: Project): FoundDefinition[] {
  const workflows = join(project.root, 'workflows');
  const paths = [
    ...filesUnder(join(project.root, 'definitions'), new Set()),
    ...pathsIn(workflows).filter((path) => path !== join(workflows, 'state.json') && isDefinitionFile(path)),
  ];
  const byId = new Map<string, FoundDefinition>();
  for (const found of paths.map((path) => readDefinitionFile(project, path))) {
    const first = byId.get(found.id);
    if (!first) byId.set(found.id, found);
    else {
      const message = `${found.source.file} has the id ${quote(found.id)} too, and is ignored.`;
      placeIn(first).at('id').warn(message, 'Give one of the two another id, or remove it.');
    }
  }
  const all = [...byId.values()];
  for (const found of all) warnOfTakenAliases(found, all);
  return all;
}

/** An id comes ahead of any alias. */
export function pickByName(all: FoundDefinition[], name: string): FoundDefinition | undefined {
  return all.find(({ id }) => id === name) ?? all.find(({ definition }) => definition?.aliases?.includes(name));
}

export function readDefinitionFile(project: Project, path: string): FoundDefinition {
  return { ...readDefinition(readSource(project, path)), path };
}

export function readSource(project: Project, path: string): Source {
  const inProject = relative(project.root, path);
  const file = inProject.split(sep)[0] === '..' || isAbsolute(inProject) ? path : inProject;
  try {
    return parseSource(file, readText(path));
  } catch (error) {
    return unreadableSource(file, error, 'Check that it exists and that you may read it.');
  }
}

/** Follows links. Undefined for whatever cannot be reached. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function warnOfTakenAliases(found: FoundDefinition, all: FoundDefinition[]): void {
  found.definition?.aliases?.forEach((alias, index) => {
    const owner = pickByName(all, alias);
    if (!owner || owner === found) return;
    placeIn(found)
      .at('aliases', index)
      .warn(`${quote(alias)} already names ${owner.source.file}.`, 'Choose another alias.');
  });
}

const placeIn = (found: DefinitionFile) => new Place(found.source, (problem) => found.problems.push(problem));

/** A dangling link counts, so that it is reported and does not just vanish. */
const isDefinitionFile = (path: string) => EXTENSION.test(path) && (statOf(path)?.isFile() ?? true);

function pathsIn(folder: string): string[] {
  if (!statOf(folder)?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.') && name !== 'node_modules' && !NOT_DEFINITIONS.has(name))
    .sort()
    .map((name) => join(folder, name));
}

/** A folder's own files come ahead of those in its subfolders. */
function filesUnder(folder: string, visited: Set<string>): string[] {
  if (!statOf(folder)?.isDirectory()) return [];
  const real = realpathSync(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  try {
    const paths = pathsIn(folder);
    return [...paths.filter(isDefinitionFile), ...paths.flatMap((path) => filesUnder(path, visited))];
  } catch {
    // A folder that may not be read is listed as one broken definition, and hides no other.
    return [folder];
  }
}
