import { readdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Finding, formatProblem, inReadingOrder, isError, type Problem } from '../../formats/problem.ts';
import type { Source } from '../../formats/source/parse-source.ts';
import { didYouMean, quote } from '../../formats/wording.ts';
import type { Plan } from '../../plan/plan.ts';
import { orUndefined, PawlError } from '../../protocol/errors.ts';
import { dotEnvWarnings } from '../folder/dot-env.ts';
import { type Project, shownPath } from '../folder/project.ts';
import { statOf } from '../system/stat-of.ts';
import { flowFormat } from './formats/flow.ts';
import {
  type Candidate,
  type CatalogEntry,
  type Compiled,
  type Format,
  type Purpose,
  pickByName,
} from './formats/format.ts';
import { openNative } from './formats/native.ts';
import { pluginFormat } from './formats/plugin.ts';
import { raymondFormat } from './formats/raymond.ts';
import { readSource } from './read-source.ts';
import { isShipped, shippedProfiles } from './shipped.ts';

/** The catalog asks these formats in order. What none of them opens is a native or LocoAgent definition. */
const FORMATS: Format[] = [flowFormat, pluginFormat, raymondFormat];

export type { CatalogEntry };

/** @throws PawlError `not-found`, with the nearest id. */
export function findDefinition(project: Project, idAliasOrPath: string, cwd = project.root): CatalogEntry {
  const all = listDefinitions(project);
  const path = resolve(cwd, idAliasOrPath);
  const found = pickByName(all, idAliasOrPath) ?? all.find(({ file }) => file === path) ?? openNamed(project, path);
  if (found) return found;
  throw new PawlError('not-found', explainMiss(project, idAliasOrPath, path, all));
}

/** Every problem of the definition, and the errors of those that it calls. */
export function checkDefinition(project: Project, entry: CatalogEntry): Problem[] {
  return compileEntry(project, entry, 'check').problems;
}

/** Like `checkDefinition` for each of `listDefinitions`, but every file is read once. */
export function checkAllDefinitions(project: Project): { entry: CatalogEntry; problems: Problem[] }[] {
  const all = listDefinitions(project);
  return all.map((entry) => ({ entry, problems: compileEntry(project, entry, 'check', all).problems }));
}

/** @throws PawlError `invalid-definition`, with every error. */
export function loadPlan(project: Project, entry: CatalogEntry, onWarning?: (warning: Problem) => void): Plan {
  const compiled = compileEntry(project, entry, 'run');
  const plan = requirePlan(entry, compiled);
  if (onWarning) for (const warning of [...compiled.problems, ...dotEnvWarnings(project)]) onWarning(warning);
  return plan;
}

/** The plan to look at, which a browser that is not set up yet does not prevent. Throws as `loadPlan` does. */
export function previewPlan(project: Project, entry: CatalogEntry): Plan {
  return requirePlan(entry, compileEntry(project, entry, 'check'));
}

/** Compiles an entry. The problems include those found when it was listed, and are in reading order. */
export function compileEntry(
  project: Project,
  entry: CatalogEntry,
  purpose: Purpose,
  scanned?: CatalogEntry[],
): Compiled {
  const { plan, problems } = entry.compile(purpose, () => (scanned ??= listDefinitions(project)));
  return { plan, problems: inReadingOrder([...entry.problems, ...problems]) };
}

function requirePlan({ id }: CatalogEntry, { plan, problems }: Compiled): Plan {
  const errors = problems.filter(isError).map(formatProblem);
  if (plan && errors.length === 0) return plan;
  throw new PawlError('invalid-definition', [`The definition ${quote(id)} cannot run:`, ...errors].join('\n'));
}

function explainMiss(project: Project, name: string, path: string, all: CatalogEntry[]): string {
  if (/\/|\.(jsonc?|ya?ml)$/i.test(name))
    return `There is no definition file at ${path}. Check the path, or use an id.`;
  const names = all.flatMap(({ id, aliases }) => [id, ...aliases]);
  const next = all.length > 0 ? 'Run `pawl list` to see them all.' : 'Create one with `pawl new`.';
  const unreadable = all
    .filter(({ callable }) => callable && callable.source.value === undefined)
    .map(({ file }) => shownPath(project, file));
  const maybe = unreadable.length > 0 ? ` It may be in a file that cannot be read: ${unreadable.join(', ')}.` : '';
  return `There is no definition ${quote(name)} in ${project.root}. ${didYouMean(name, names) ?? next}${maybe}`;
}

const EXTENSION = /\.(jsonc?|ya?ml)$/i;
const NOT_DEFINITIONS = new Set(['package.json', 'package-lock.json', 'tsconfig.json']);

/**
 * Every workflow of the project as it is on disk now, hidden and broken ones too. Nothing is compiled. The user's own
 * come ahead of the shipped ones. Of two with one id, the first is kept and carries a problem.
 */
export function listDefinitions(project: Project): CatalogEntry[] {
  return oneForEachId(project, scanDefinitions(project));
}

/** What `listDefinitions` chooses from, in which several may have one id. */
export function scanDefinitions(project: Project): CatalogEntry[] {
  const workflows = join(project.root, 'workflows');
  return [
    ...FORMATS.flatMap((format) => format.preferred?.(project) ?? []),
    ...entriesUnder(project, join(project.root, 'definitions'), new Set()),
    ...pathsIn(workflows)
      .filter((path) => path !== join(workflows, 'state.json'))
      .flatMap((path) => openFound(project, path) ?? []),
    ...FORMATS.flatMap((format) => format.discover?.(project) ?? []),
  ];
}

function oneForEachId(project: Project, found: CatalogEntry[]): CatalogEntry[] {
  const byId = new Map<string, CatalogEntry>();
  for (const entry of found.toSorted(
    (a, b) => Number(isShipped(project, a.file)) - Number(isShipped(project, b.file)),
  )) {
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
  const tell = (entry: CatalogEntry, other: CatalogEntry, outcome: string) =>
    report(project, entry, ['id'], {
      severity: areRivals ? 'error' : 'warning',
      message: `${shownPath(project, other.file)} has the id ${quote(other.id)} too, ${areRivals ? 'so neither runs' : outcome}.`,
      hint: 'Give one of the two another id, or remove it.',
    });
  tell(first, second, 'and is ignored');
  tell(second, first, 'so this file is ignored');
}

/** The workflow at a path that the user named. */
export function openNamed(project: Project, path: string): CatalogEntry | undefined {
  const isFile = statOf(path)?.isFile();
  const source = isFile && EXTENSION.test(path) ? readSource(project, path) : undefined;
  const entry = openAs({ project, path, named: true, source });
  return entry ?? (isFile ? openNative(project, path, source ?? readSource(project, path)) : undefined);
}

/** The workflow that a file would hold, were this its content, and the list that the project would then have. */
export function openUnsaved(project: Project, path: string, source: Source) {
  const entry = openAs({ project, path, named: true, source }) ?? openNative(project, path, source);
  const found = scanDefinitions(project).map((each) => (each.file === path ? entry : each));
  return { entry, all: oneForEachId(project, [...new Set([...found, entry])]) };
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
