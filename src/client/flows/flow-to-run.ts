import { chooseName } from '../../formats/flow/match-names.ts';
import { listDefinitions } from '../../project/catalog/catalog.ts';
import { isUrl } from '../../project/catalog/raymond/locate-workflow.ts';
import type { Project } from '../../project/folder/project.ts';
import { PawlError } from '../../protocol/errors.ts';
import { lookUpDefinition } from '../definitions/definitions.ts';
import { describeFlow, flowNames, isPath, requireFlow, unsure } from './flow-files.ts';
import type { FlowInfo } from './types.ts';

/**
 * The Flow that `pawl run` is to start for a name; undefined if the name is another workflow's. Only a Flow is ever
 * started for a name that is not exact, and only if no workflow of any format might be meant instead.
 */
export function flowToRun(project: Project, name: string): FlowInfo | undefined {
  if (isUrl(name)) return undefined;
  const exact = lookUpDefinition(project, name);
  if (!(exact instanceof PawlError)) return exact.traits.hasComponents ? describeFlow(project, exact) : undefined;
  const flows = flowNames(project);
  if (isPath(name)) throw exact;
  const others = listDefinitions(project).flatMap(({ id, traits, hidden }) =>
    traits.hasComponents || hidden ? [] : id,
  );
  const choice = chooseName([...flows, ...others], name);
  if ('name' in choice && flows.includes(choice.name)) return describeFlow(project, requireFlow(project, choice.name));
  const candidates = 'name' in choice ? [] : choice.candidates;
  if (!candidates.some((candidate) => flows.includes(candidate))) throw exact;
  throw unsure(name, candidates);
}
