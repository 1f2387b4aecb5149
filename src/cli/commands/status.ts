import type { Command } from 'commander';
import { printResult } from '../output.ts';
import { oneStatusView, statusView } from '../views/status.ts';
import { withClient } from '../with-client.ts';
import { optionalWorkflowOf, workflowCommand } from '../workflow-argument.ts';

export function register(program: Command): void {
  const command = workflowCommand(program, 'status').description('show what runs, what waits and what needs attention');
  command.action(() =>
    withClient(command, async (pawl) => {
      const workflow = optionalWorkflowOf(command);
      if (workflow !== undefined) {
        const status = await pawl.status(workflow);
        return printResult(command, status, () => oneStatusView(status));
      }
      const all = await pawl.list();
      printResult(command, Object.fromEntries(all.map((status) => [status.id, status])), () => statusView(all));
    }),
  );
}
