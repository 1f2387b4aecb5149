import type { Command } from 'commander';
import { PawlError } from '../protocol/errors.ts';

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
