import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { checkNewId } from '../client/definitions/create-definition.ts';
import { flowNames, saveFlow } from '../client/flows/flow-files.ts';
import { outlineOf } from '../formats/flow/open-flow.ts';
import { listDefinitions } from '../project/catalog/catalog.ts';
import type { Project } from '../project/folder/project.ts';
import { statOf } from '../project/system/stat-of.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import type { FlowComponent } from '../protocol/flow.ts';
import { flowFromDescription, nameFromDescription } from './flow-from-description.ts';
import { describeSurvey, flowFromSurvey, surveyWorkspace } from './flow-from-workspace.ts';
import type { DefinitionRequest } from './write-definition.ts';

export interface SaveOptions {
  /** Default: made from the description. */
  name?: string;
  /** Replace a workflow of that name and format. */
  force?: boolean;
}

export function generateFlow(project: Project, description: string, { name, force }: SaveOptions) {
  const { type, components } = flowFromDescription(description);
  return { ...save(project, name ?? nameFromDescription(description), components, force), type };
}

export function generateWorkspaceFlow(project: Project, workspace: string, name: string, force?: boolean) {
  const survey = surveyWorkspace(workspace, existingFlows(project));
  return { ...save(project, name, flowFromSurvey(survey), force), projectType: survey.type };
}

export function describeWorkspace(project: Project, workspace: string): string {
  return describeSurvey(surveyWorkspace(workspace, existingFlows(project)));
}

/** Saves only a definition that validates. */
export async function generateDefinition(
  project: Project,
  description: string,
  { name, force, ...request }: SaveOptions & Pick<DefinitionRequest, 'model' | 'env' | 'log'>,
) {
  if (description.trim() === '') throw new PawlError('usage', 'Describe what the workflow is to do.');
  const id = name ?? nameFromDescription(description.replace(/\P{ASCII}/gu, ' '));
  // The name is checked before the model is paid, and again after it has answered.
  fileFor(project, id, force);
  const { writeDefinition } = await import('./write-definition.ts');
  const { text, warnings, repairs } = await writeDefinition(project, { ...request, id, description });
  const file = fileFor(project, id, force);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, text);
  } catch (cause) {
    throw new PawlError('environment', `Cannot write ${file}: ${messageOf(cause)}\nThe definition:\n${text}`, {
      cause,
    });
  }
  return { id, file, repairs, warnings };
}

function save(project: Project, name: string, components: FlowComponent[], force?: boolean) {
  if (!force && existingFlows(project).includes(name)) {
    throw new PawlError(
      'refused',
      `There is already a Flow "${name}". Choose another name, or replace it with --force.`,
    );
  }
  const { file } = saveFlow(project, { name, components }, force);
  return { id: name, file, components: components.length, outline: outlineOf(components) };
}

/** The folder that is to get the new Flow need not exist yet. */
const existingFlows = (project: Project) => (project.flowDir && !statOf(project.flowDir) ? [] : flowNames(project));

function fileFor(project: Project, id: string, force?: boolean): string {
  checkNewId(id);
  const usual = `${project.root}/definitions/${id}.yaml`;
  const taken = listDefinitions(project).find(
    (entry) => entry.id === id || entry.aliases.includes(id) || entry.file === usual,
  );
  if (!taken) return usual;
  const isReplaceable = taken.id === id && taken.traits.canBeGenerated && /\.ya?ml$/i.test(taken.file);
  if (force && isReplaceable) return taken.file;
  const advice = `Choose another --name${isReplaceable ? ', or replace it with --force' : ''}.`;
  throw new PawlError('refused', `"${id}" is already taken by ${taken.file}. ${advice}`);
}
