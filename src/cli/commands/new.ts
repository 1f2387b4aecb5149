import { type Command, Option } from 'commander';
import { projectOf } from '../context.ts';
import { printResult } from '../output.ts';
import { shortPath } from '../views/words.ts';
import { workflowCommand, workflowOf } from '../workflow-argument.ts';

export function register(program: Command): void {
  const command = workflowCommand(program, 'new', 'the new id')
    .description('write a starter definition')
    .addOption(new Option('--format <format>', "the file's format").choices(['yaml', 'json']).default('yaml'));
  command.action(async (_name, { format }: { format: 'yaml' | 'json' }) => {
    const { createDefinition } = await import('../../client/create-definition.ts');
    const created = createDefinition(projectOf(command), workflowOf(command), format);
    printResult(command, created, () => `Wrote ${shortPath(created.file)}. Try it: pawl run ${created.id}`);
  });
}
