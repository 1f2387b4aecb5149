import type { Command } from 'commander';
import { printResult } from '../output.ts';
import { historyView } from '../views/record.ts';
import { withClient } from '../with-client.ts';
import { workflowCommand, workflowOf } from '../workflow-argument.ts';

export function register(program: Command): void {
  const command = workflowCommand(program, 'history').description("show a workflow's last 30 runs");
  command.action(async () => {
    const records = await withClient(command, (pawl) => pawl.history(workflowOf(command)));
    printResult(command, records, () => (records.length > 0 ? historyView(records) : 'No run has ended yet.'));
  });
}
