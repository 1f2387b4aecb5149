import { resolve } from 'node:path';
import { formatProblem, inReadingOrder, isError, type Problem } from '../../formats/problem.ts';
import { didYouMean, quote } from '../../formats/wording.ts';
import type { Plan } from '../../plan/plan.ts';
import { PawlError } from '../../protocol/errors.ts';
import { dotEnvWarnings } from '../folder/dot-env.ts';
import type { Project } from '../folder/project.ts';
import { listDefinitions, openNamed } from './definition-files.ts';
import type { CatalogEntry, Compiled, Purpose } from './formats/format.ts';
import { pickByName } from './formats/format.ts';
import { shownPath } from './read-source.ts';

export { type CatalogEntry, listDefinitions };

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
