import type { Command } from 'commander';
import { locateProject, type Project } from '../client/admin/locate-project.ts';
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

/** Loads the client, which takes a moment, lends it to `work` and closes it. Says so if nothing runs here. */
export async function withClient<T>(command: Command, work: (pawl: Pawl) => Promise<T>): Promise<T> {
  const { root, stateDir, flowDir } = projectOf(command);
  const { Pawl } = await import('../client/index.ts');
  const pawl = new Pawl({ project: root, stateDir, flowDir });
  try {
    const result = await work(pawl);
    const standby = await pawl.standby();
    if (standby) note(plain(standby));
    return result;
  } finally {
    await pawl.close();
  }
}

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
