import { type Command, Option } from 'commander';
import { type GlobalOptions, projectOf, withClient, workflowCommand, workflowOf } from '../context.ts';
import { printResult } from '../output.ts';
import { shortPath } from '../views/words.ts';

export function registerNew(program: Command): void {
  const command = workflowCommand(program, 'new', 'the new id')
    .description('write a starter definition')
    .addOption(
      new Option('--format <format>', "the file's format (default: yaml; with --dir, flow)").choices([
        'yaml',
        'json',
        'flow',
      ]),
    );
  command.action(async (_name, given: { format?: 'yaml' | 'json' | 'flow' }) => {
    const { format: template = command.optsWithGlobals<GlobalOptions>().dir ? 'flow' : 'yaml' } = given;
    if (template === 'flow') return createFlow(command);
    const { createDefinition } = await import('../../client/definitions/create-definition.ts');
    const created = createDefinition(projectOf(command), workflowOf(command), template);
    printResult(command, created, () => `Wrote ${shortPath(created.file)}. Try it: pawl run ${created.id}`);
  });
}

async function createFlow(command: Command): Promise<void> {
  const { saveFlow } = await import('../../client/flows/flow-files.ts');
  const { name: id, file } = saveFlow(projectOf(command), { name: workflowOf(command), components: [] });
  const example = '{"type": "dialog", "id": 0, "mode": "Build", "prompt": "Do {#prompt#}"}';
  printResult(command, { id, file }, () => `Wrote ${shortPath(file)}. Now give it components, such as\n  ${example}`);
}

export function registerDelete(program: Command): void {
  const command = workflowCommand(program, 'delete').description("delete a definition's file");
  command.action(async () => {
    const deleted = await withClient(command, (pawl) => pawl.delete(workflowOf(command)));
    printResult(command, deleted, () => `Deleted ${shortPath(deleted.file)}. Its history and ledger keys are kept.`);
  });
}
