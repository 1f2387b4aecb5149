import { resolve } from 'node:path';
import { approvalSwitches } from '../../formats/approval-switches.ts';
import { showEnvMarks } from '../../plan/env-refs.ts';
import { graphOf } from '../../plan/graph.ts';
import { addressSettings } from '../../plan/settings.ts';
import { onceStores } from '../../plan/walk.ts';
import {
  type CatalogEntry,
  checkAllDefinitions,
  checkDefinition,
  findDefinition,
  listDefinitions,
  previewPlan,
} from '../../project/catalog/catalog.ts';
import { fetchWorkflow, isUrl } from '../../project/catalog/raymond/locate-workflow.ts';
import { isShipped } from '../../project/catalog/shipped.ts';
import { type Project, shellOf } from '../../project/folder/project.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import type { Graph } from '../../protocol/graph.ts';
import type { LintFinding } from '../../protocol/lint.ts';
import type { ValueMap } from '../../protocol/value.ts';
import type { DefinitionDetails, DefinitionInfo, Problem } from '../types.ts';

/** Finds a workflow by its id, an alias, or a path from the working directory. */
export function findEntry(project: Project, workflow: string): CatalogEntry {
  return findDefinition(project, workflow, shellOf(project).cwd);
}

export function describeEntry(
  project: Project,
  entry: CatalogEntry,
  found = checkDefinition(project, entry),
): DefinitionInfo & { file: string } {
  const { id, name, description, format, platform, hidden, file } = entry;
  // The caller gets copies, since the catalog caches the originals.
  const [schedule, definition] = structuredClone([entry.schedule, entry.definition] as const);
  const problems = found.map((problem) => withAbsoluteFile(project, problem));
  const broken = problems.some(({ severity }) => severity === 'error');
  const origin = isShipped(project, file) && { shipped: true as const };
  return { id, name, description, format, schedule, platform, hidden, ...origin, file, definition, broken, problems };
}

export function describeAll(project: Project): DefinitionInfo[] {
  return checkAllDefinitions(project).map(({ entry, problems }) => describeEntry(project, entry, problems));
}

/** Every path that the client gives out is absolute. */
export function withAbsoluteFile({ root }: Project, problem: Problem): Problem {
  return { ...problem, file: resolve(root, problem.file) };
}

export function definitionDetails(project: Project, workflow: string): DefinitionDetails {
  const entry = findEntry(project, workflow);
  const info = describeEntry(project, entry);
  if (info.broken) return { ...info, config: null };
  const { procedures, env } = previewPlan(project, entry);
  return { ...info, config: showEnvMarks(procedures[entry.id]?.config ?? {}, env) as ValueMap };
}

export function definitionGraph(project: Project, workflow: string): Graph {
  return graphOf(previewPlan(project, findEntry(project, workflow)));
}

/** The settings that can decide whether a run of the workflow asks for approval. */
export function approvalSwitchesOf(project: Project, entry: CatalogEntry): string[] | 'any' {
  return approvalSwitches(previewPlan(project, entry));
}

/** The keys of the workflow's config that may say where it sends a secret. */
export function addressSettingsOf(project: Project, entry: CatalogEntry): string[] {
  const plan = previewPlan(project, entry);
  return addressSettings(plan, plan.id);
}

export function onceStoresOf(project: Project, entry: CatalogEntry): string[] | 'any' {
  return onceStores(previewPlan(project, entry));
}

/** The named definitions, or with no name all of the project's. */
export function validateDefinitions(project: Project, workflows: string[]): DefinitionInfo[] {
  if (workflows.length === 0) return describeAll(project);
  return workflows.map((name) => describeEntry(project, findEntry(project, name)));
}

/** Undefined unless the workflow's format has checks of its own, and the workflow can be read. */
export function lintDefinition(
  project: Project,
  workflow: string,
  platform: 'unix' | 'windows',
): LintFinding[] | undefined {
  return findEntry(project, workflow).lint?.(platform);
}

/** A URL names a Raymond archive. It is downloaded, and then has a path like any other. */
export async function localName(project: Project, workflow: string): Promise<string> {
  if (!isUrl(workflow)) return workflow;
  return fetchWorkflow(project, workflow).catch((cause: unknown) => {
    throw new PawlError('invalid-definition', messageOf(cause), { cause });
  });
}

/** The entry, or else the error that tells what may have been meant. */
export function lookUpDefinition(project: Project, workflow: string): CatalogEntry | PawlError {
  try {
    return findEntry(project, workflow);
  } catch (error) {
    if (error instanceof PawlError && error.code === 'not-found') return error;
    throw error;
  }
}

/** Whether the workflow is one of the project's, as opposed to a file that was named by its path. */
export function isListed(project: Project, entry: CatalogEntry): boolean {
  return listDefinitions(project).some(({ file }) => file === entry.file);
}

/** Whether a worker that is given only the id finds this very file. */
export function isInCatalog(project: Project, entry: CatalogEntry): boolean {
  return isListed({ ...project, flowDir: undefined }, entry);
}

/** The `file` of a run's input, which is left out if the worker finds the definition by its id. */
export const fileForWorker = (project: Project, entry: CatalogEntry) =>
  isInCatalog(project, entry) ? undefined : entry.file;
