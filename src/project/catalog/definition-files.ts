import { readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Finding } from '../../formats/problem.ts';
import type { Source } from '../../formats/source/parse-source.ts';
import { quote } from '../../formats/wording.ts';
import { orUndefined } from '../../protocol/errors.ts';
import type { Project } from '../folder/project.ts';
import { statOf } from '../system/stat-of.ts';
import { type Candidate, type CatalogEntry, pickByName } from './formats/format.ts';
import { FORMATS } from './formats/index.ts';
import { openNative } from './formats/native.ts';
import { readSource, shownPath } from './read-source.ts';
import { isShipped, shippedProfiles } from './shipped.ts';

const EXTENSION = /\.(jsonc?|ya?ml)$/i;
const NOT_DEFINITIONS = new Set(['package.json', 'package-lock.json', 'tsconfig.json']);

/**
 * Every workflow of the project as it is on disk now, hidden and broken ones too. Nothing is compiled. The user's own
 * come ahead of the shipped ones. Of two with one id, the first is kept and carries a problem.
 */
export function listDefinitions(project: Project): CatalogEntry[] {
  const workflows = join(project.root, 'workflows');
  const found = [
    ...FORMATS.flatMap((format) => format.preferred?.(project) ?? []),
    ...entriesUnder(project, join(project.root, 'definitions'), new Set()),
    ...pathsIn(workflows)
      .filter((path) => path !== join(workflows, 'state.json'))
      .flatMap((path) => openFound(project, path) ?? []),
    ...FORMATS.flatMap((format) => format.discover?.(project) ?? []),
  ].sort((a, b) => Number(isShipped(project, a.file)) - Number(isShipped(project, b.file)));
  const byId = new Map<string, CatalogEntry>();
  for (const entry of found) {
    const first = byId.get(entry.id);
    // A chosen folder of Flows is meant to take the place of the shipped ones.
    const isReplaced = project.flowDir === dirname(first?.file ?? '') && isShipped(project, entry.file);
    if (!first) byId.set(entry.id, entry);
    else if (first.file !== entry.file && !isReplaced) reportSharedId(project, first, entry);
  }
  const all = [...byId.values()];
  for (const entry of all) warnOfTakenAliases(project, entry, all);
  return all;
}

/** Reports two files with one id. Within `definitions/` that is an error, or a copy could run in its original's place. */
function reportSharedId(project: Project, first: CatalogEntry, second: CatalogEntry): void {
  const areRivals = [first, second].every(
    ({ file, callable }) => callable && file.startsWith(join(project.root, 'definitions', '/')),
  );
  const message = `${shownPath(project, second.file)} has the id ${quote(second.id)} too, ${areRivals ? 'so neither runs' : 'and is ignored'}.`;
  const hint = 'Give one of the two another id, or remove it.';
  report(project, first, ['id'], { severity: areRivals ? 'error' : 'warning', message, hint });
}

/** The workflow at a path that the user named. */
export function openNamed(project: Project, path: string): CatalogEntry | undefined {
  const isFile = statOf(path)?.isFile();
  const source = isFile && EXTENSION.test(path) ? readSource(project, path) : undefined;
  const entry = openAs({ project, path, named: true, source });
  return entry ?? (isFile ? openNative(project, path, source ?? readSource(project, path)) : undefined);
}

/** The workflow that a file would hold, were this its content. */
export function openUnsaved(project: Project, path: string, source: Source): CatalogEntry {
  return openAs({ project, path, named: true, source }) ?? openNative(project, path, source);
}

/** Whether a JSON or YAML file of this name is taken for a workflow. */
export const isDefinitionName = (name: string) => EXTENSION.test(name) && !NOT_DEFINITIONS.has(name);

function openFound(project: Project, path: string): CatalogEntry | undefined {
  // A dangling link counts, so that it is reported and does not just vanish.
  const source = EXTENSION.test(path) && (statOf(path)?.isFile() ?? true) ? readSource(project, path) : undefined;
  return openAs({ project, path, named: false, source }) ?? (source && openNative(project, path, source));
}

function openAs(candidate: Candidate): CatalogEntry | undefined {
  for (const format of FORMATS) {
    const entry = format.open(candidate);
    if (entry) return entry;
  }
  return undefined;
}

function warnOfTakenAliases(project: Project, entry: CatalogEntry, all: CatalogEntry[]): void {
  entry.aliases.forEach((alias, index) => {
    const owner = pickByName(all, alias);
    if (!owner || owner === entry) return;
    const message = `${quote(alias)} already names ${shownPath(project, owner.file)}.`;
    report(project, entry, ['aliases', index], { severity: 'warning', message, hint: 'Choose another alias.' });
  });
}

function report(project: Project, entry: CatalogEntry, key: (string | number)[], finding: Finding): void {
  const position = entry.callable?.source.locate(key) ?? { line: 1, column: 1 };
  entry.problems.push({ ...finding, file: shownPath(project, entry.file), ...position });
}

function pathsIn(folder: string): string[] {
  if (!statOf(folder)?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.') && name !== 'node_modules' && !NOT_DEFINITIONS.has(name))
    .sort()
    .map((name) => join(folder, name));
}

/** A folder's own workflows come ahead of those in its subfolders. */
function entriesUnder(project: Project, folder: string, visited: Set<string>): CatalogEntry[] {
  if (!statOf(folder)?.isDirectory() || folder === shippedProfiles(project)) return [];
  const real = realpathSync(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  const paths = orUndefined(() => pathsIn(folder));
  // A folder that may not be read is listed as one broken definition, and hides no other.
  if (!paths) return [openNative(project, folder, readSource(project, folder))];
  const opened = paths.map((path) => ({ path, entry: openFound(project, path) }));
  return [
    ...opened.flatMap(({ entry }) => entry ?? []),
    ...opened.flatMap(({ path, entry }) => (entry ? [] : entriesUnder(project, path, visited))),
  ];
}
