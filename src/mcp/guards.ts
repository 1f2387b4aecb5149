import type { Project } from '../client/admin/locate-project.ts';
import {
  addressSettingsOf,
  approvalSwitchesOf,
  findEntry,
  isListed,
  lookUpDefinition,
  onceStoresOf,
} from '../client/definitions/definitions.ts';
import type { Pawl, StartOptions } from '../client/index.ts';
import { PawlError } from '../protocol/errors.ts';
import type { McpContext } from './tool.ts';

/** With this setting a Raymond workflow gives its model a shell, and the input tells the model what to do. */
const SKIP_PERMISSIONS = 'dangerously_skip_permissions';

/** The client takes any file's path for a workflow's name. An agent gets only the project's own workflows. */
export function refuseOutsider(project: Project, name: string): void {
  const entry = lookUpDefinition(project, name);
  if (entry instanceof PawlError || isListed(project, entry)) return;
  throw new PawlError('usage', `"${name}" is not one of this project's workflows. pawl_list shows their ids.`);
}

/** Refuses a start that would do what only the user may: send a draft unread or a secret elsewhere, or get past an unknown effect. */
export async function refuseWayRound(
  { pawl, project, allowed }: McpContext,
  workflow: string,
  { config = {}, input, dryRun }: StartOptions,
): Promise<void> {
  // The entry is looked up for a dry run too, since a name that is not in the project may be an address to download.
  const entry = findEntry(project, workflow);
  if (config[SKIP_PERMISSIONS]) {
    throw new PawlError('refused', `Nothing was started: only the user may set ${SKIP_PERMISSIONS}. Leave it out.`);
  }
  // This holds for a dry run too, which still sends the requests that only read, with their secrets.
  const address = Object.keys(config).length > 0 && addressSettingsOf(project, entry).find((name) => name in config);
  if (address) {
    const cause = `config.${address} may decide where "${entry.id}" sends a secret`;
    throw new PawlError('refused', `Nothing was started: ${cause}. Start it without that, or ask the user to run it.`);
  }
  if (dryRun) return;
  if (entry.hidden && !(allowed.approve && allowed.resolve)) {
    throw forTheUser(
      `"${entry.id}" is a building block, which would run without the approvals and keys of its callers. ` +
        'Start a workflow from pawl_list',
      '--allow-approve --allow-resolve',
    );
  }
  const given = [...Object.keys(config).map((name) => `config.${name}`), ...(input === undefined ? [] : ['input'])];
  if (given.length === 0) return;

  const switches = allowed.approve ? [] : approvalSwitchesOf(project, entry);
  const switched = given.filter((name) => switches === 'any' || switches.includes(name));
  if (switched.length > 0) {
    const cause = `${switched.join(', ')} may decide whether "${entry.id}" asks for approval`;
    throw forTheUser(`${cause}. Start it without that`, '--allow-approve');
  }
  const inDoubt = allowed.resolve ? undefined : await workflowInDoubt(pawl, entry.id, onceStoresOf(project, entry));
  if (inDoubt !== undefined) {
    const cause = `"${inDoubt}" has an unknown effect, which other settings for "${entry.id}" could repeat or settle`;
    throw forTheUser(`${cause}. Start it without config and input`, '--allow-resolve');
  }
}

/** The workflow itself, or one that shares a store with it, if that has an unknown effect. */
async function workflowInDoubt(pawl: Pawl, own: string, stores: string[] | 'any'): Promise<string | undefined> {
  if (stores !== 'any' && stores.length === 0) return undefined;
  return (await pawl.list()).find(({ id, unknownEffects }) =>
    unknownEffects.some(({ store }) => id === own || stores === 'any' || stores.includes(store)),
  )?.id;
}

function forTheUser(advice: string, flags: string): PawlError {
  return new PawlError(
    'refused',
    `Nothing was started: ${advice}, or ask the user, who can run it or allow this with \`pawl mcp ${flags}\`.`,
  );
}
