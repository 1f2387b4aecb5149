import type { Command } from 'commander';
import { printResult } from '../output.ts';
import { oneLine } from '../text.ts';
import { withClient } from '../with-client.ts';
import { workflowCommand, workflowOf } from '../workflow-argument.ts';

export function register(program: Command): void {
  const command = workflowCommand(program, 'reset').description('let a stopped workflow run again');
  command.action(async () => {
    const reset = await withClient(command, (pawl) => pawl.reset(workflowOf(command)));
    printResult(command, reset, () => `${oneLine(reset.id)} can run again.`);
  });
}
