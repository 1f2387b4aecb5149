import type { Command } from 'commander';
import { locateProject, type Project } from '../client/admin/locate-project.ts';
import { QuickClient } from '../client/errands/quick-client.ts';
import type { Pawl } from '../client/index.ts';
import { PawlError } from '../protocol/errors.ts';
import { note } from './output.ts';
import { plain } from './text.ts';

/** These options are accepted before or after any command. */
export interface GlobalOptions {
  project?: string;
  dir?: string;
  json?: true;
  verbose?: true;
}

/** The project that `--project` names, else the nearest one upward. */
export function projectOf(command: Command): Project {
  const { project, dir } = command.optsWithGlobals<GlobalOptions>();
  return locateProject(project, dir);
}

/** Lends a client to `work` and closes it. Says so if nothing runs here. */
export async function withQuickClient<T>(command: Command, work: (client: QuickClient) => Promise<T>): Promise<T> {
  const client = new QuickClient(projectOf(command));
  try {
    const result = await work(client);
    const standby = await client.standby();
    if (standby) note(plain(standby));
    return result;
  } finally {
    await client.close();
  }
}

/** Likewise with the whole client, which takes a moment to load. */
export const withClient = <T>(command: Command, work: (pawl: Pawl) => Promise<T>): Promise<T> =>
  withQuickClient(command, async (client) => work(await client.whole()));

/** Makes `action` the command's action, and gives it a client ahead of the arguments and options. */
export function clientAction<Args extends unknown[]>(
  command: Command,
  action: (pawl: Pawl, ...args: Args) => Promise<void>,
) {
  command.action((...args) => withClient(command, (pawl) => action(pawl, ...(args as Args))));
}

/** A command that names a workflow, as a bare argument or with `--id`. */
export function workflowCommand(program: Command, name: string, what = 'an id, an alias or a path'): Command {
  return program.command(name).argument('[workflow]', what).option('--id <id>', 'the same as the argument');
}

export function optionalWorkflowOf(command: Command): string | undefined {
  const [bare] = command.args;
  const { id } = command.opts<{ id?: string }>();
  if (bare !== undefined && id !== undefined && bare !== id) {
    throw new PawlError('usage', `Both "${bare}" and --id "${id}" were given. Name one workflow.`);
  }
  return bare ?? id;
}

export function workflowOf(command: Command): string {
  const name = optionalWorkflowOf(command);
  if (name) return name;
  throw new PawlError('usage', `Name a workflow: \`pawl ${command.name()} ID\`. \`pawl list\` shows the ids.`);
}
