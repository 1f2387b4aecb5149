import { type CatalogEntry, checkDefinition, findDefinition, listDefinitions, loadPlan } from '../project/catalog.ts';
import type { Project } from '../project/project.ts';
import { PawlError } from '../protocol/errors.ts';
import type { DefinitionDetails, DefinitionInfo } from './types.ts';

export { formatProblem } from '../project/catalog.ts';

/** A path is taken from the working directory. */
export function findEntry(project: Project, workflow: string): CatalogEntry {
  return findDefinition(project, workflow, process.cwd());
}

export function describeEntry(project: Project, entry: CatalogEntry): DefinitionInfo & { file: string } {
  const { id, name, description, schedule, platform, hidden, file, definition } = entry;
  const problems = checkDefinition(project, entry);
  const broken = problems.some(({ severity }) => severity === 'error');
  return { id, name, description, schedule, platform, hidden, file, definition, broken, problems };
}

export function readDefinition(project: Project, workflow: string): DefinitionDetails {
  const entry = findEntry(project, workflow);
  const info = describeEntry(project, entry);
  return { ...info, config: info.broken ? null : (loadPlan(project, entry).procedures[entry.id]?.config ?? {}) };
}

/** The named definitions, or with no name all of the project's. */
export function validateDefinitions(project: Project, workflows: string[]): DefinitionInfo[] {
  const entries = workflows.length ? workflows.map((name) => findEntry(project, name)) : listDefinitions(project);
  return entries.map((entry) => describeEntry(project, entry));
}

/** The entry, or else the error that tells what may have been meant. */
export function lookUpDefinition(project: Project, workflow: string): CatalogEntry | PawlError {
  try {
    return findEntry(project, workflow);
  } catch (error) {
    if (error instanceof PawlError && error.code === 'usage') return error;
    throw error;
  }
}

/** Whether a worker that is given only the id finds this very file. */
export function isInCatalog(project: Project, entry: CatalogEntry): boolean {
  return listDefinitions(project).some(({ file }) => file === entry.file);
}
