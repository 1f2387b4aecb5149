import type { Command } from 'commander';
import { printResult } from '../output.ts';
import { shortPath } from '../views/words.ts';
import { withClient } from '../with-client.ts';
import { workflowCommand, workflowOf } from '../workflow-argument.ts';

export function register(program: Command): void {
  const command = workflowCommand(program, 'delete').description("delete a definition's file");
  command.action(async () => {
    const deleted = await withClient(command, (pawl) => pawl.delete(workflowOf(command)));
    printResult(command, deleted, () => `Deleted ${shortPath(deleted.file)}. Its history and ledger keys are kept.`);
  });
}
