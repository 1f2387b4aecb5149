import { resolve } from 'node:path';
import { compilePlan } from '../formats/compile-plan.ts';
import { formatProblem, inReadingOrder, isError, type Problem } from '../formats/problem.ts';
import { didYouMean, quote } from '../formats/wording.ts';
import type { Plan } from '../plan/plan.ts';
import { PawlError } from '../protocol/errors.ts';
import type { Value } from '../protocol/value.ts';
import { type FoundDefinition, pickByName, readDefinitionFile, scanDefinitions, statOf } from './definition-files.ts';
import type { Project } from './project.ts';
import { surroundingsOf } from './surroundings.ts';

export interface CatalogEntry {
  id: string;
  name: string;
  description?: string;
  aliases: string[];
  hidden: boolean;
  schedule?: string | { cron?: string; every?: string; timezone?: string; jitter?: string; catchUp?: boolean | string };
  platform?: string;
  format: 'native' | 'locoagent';
  /** Absolute. */
  file: string;
  /** As it is written; null if it cannot be read. */
  definition: Value;
  /** Those of its syntax and its top-level keys. `checkDefinition` finds the rest. */
  problems: Problem[];
}

/** Hidden and broken definitions too. Nothing is compiled. */
export function listDefinitions(project: Project): CatalogEntry[] {
  return scanDefinitions(project).map(toEntry);
}

/** @throws PawlError `not-found`, with the nearest id. */
export function findDefinition(project: Project, idAliasOrPath: string, cwd = project.root): CatalogEntry {
  const all = scanDefinitions(project);
  const path = resolve(cwd, idAliasOrPath);
  const found = pickByName(all, idAliasOrPath) ?? all.find((each) => each.path === path);
  if (found) return toEntry(found);
  if (statOf(path)?.isFile()) return toEntry(readDefinitionFile(project, path));
  throw new PawlError('not-found', explainMiss(project, idAliasOrPath, path, all));
}

/** Every problem of the definition, and the errors of those that it calls. */
export function checkDefinition(project: Project, entry: CatalogEntry): Problem[] {
  const { problems } = compilePlan(readDefinitionFile(project, entry.file), surroundingsOf(project, 'check'));
  return inReadingOrder([...entry.problems, ...problems]);
}

/** Like `checkDefinition` for each of `listDefinitions`, but every file is read once. */
export function checkAllDefinitions(project: Project): { entry: CatalogEntry; problems: Problem[] }[] {
  const all = scanDefinitions(project);
  const surroundings = surroundingsOf(project, 'check', all);
  return all.map((found) => ({ entry: toEntry(found), problems: compilePlan(found, surroundings).problems }));
}

/** @throws PawlError `invalid-definition`, with every error. */
export function loadPlan(project: Project, entry: CatalogEntry, onWarning?: (warning: Problem) => void): Plan {
  const { plan, problems } = compilePlan(readDefinitionFile(project, entry.file), surroundingsOf(project, 'run'));
  if (plan) {
    for (const warning of inReadingOrder([...entry.problems, ...problems])) onWarning?.(warning);
    return plan;
  }
  const errors = problems.filter(isError).map(formatProblem);
  throw new PawlError('invalid-definition', [`The definition ${quote(entry.id)} cannot run:`, ...errors].join('\n'));
}

function toEntry({ id, format, path, source, definition, problems }: FoundDefinition): CatalogEntry {
  return {
    id,
    name: definition?.name || id,
    description: definition?.description ?? undefined,
    aliases: definition?.aliases ?? [],
    hidden: definition?.hidden ?? false,
    schedule: definition?.schedule ?? undefined,
    platform: definition?.platform || undefined,
    format,
    file: path,
    definition: source.value ?? null,
    problems: inReadingOrder(problems),
  };
}

function explainMiss(project: Project, name: string, path: string, all: FoundDefinition[]): string {
  if (/\/|\.(jsonc?|ya?ml)$/i.test(name))
    return `There is no definition file at ${path}. Check the path, or use an id.`;
  const names = all.flatMap(({ id, definition }) => [id, ...(definition?.aliases ?? [])]);
  const next = all.length > 0 ? 'Run `pawl list` to see them all.' : 'Create one with `pawl new`.';
  const unreadable = all.filter(({ source }) => source.value === undefined).map(({ source }) => source.file);
  const maybe = unreadable.length > 0 ? ` It may be in a file that cannot be read: ${unreadable.join(', ')}.` : '';
  return `There is no definition ${quote(name)} in ${project.root}. ${didYouMean(name, names) ?? next}${maybe}`;
}
