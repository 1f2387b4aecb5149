import type { Command } from 'commander';
import { shellCommand } from '../../protocol/shell-command.ts';
import { printResult } from '../output.ts';
import { oneLine } from '../text.ts';
import { withClient } from '../with-client.ts';
import { workflowCommand, workflowOf } from '../workflow-argument.ts';

export function register(program: Command): void {
  const command = workflowCommand(program, 'stop', 'a workflow, or a run id to end only that run')
    .description('stop a workflow until `reset`, or end one run')
    .option('--now', 'do not wait for a checkpoint');
  command.action((_name, { now }: { now?: true }) =>
    withClient(command, async (pawl) => {
      const name = workflowOf(command);
      const named = await pawl.identify(name);
      const told = (runId: string) => `Stopping ${oneLine(runId)} ${now ? 'now' : 'at its next checkpoint'}.`;
      if (named.kind === 'run') {
        const { id, runId } = named;
        await pawl.stopRun(runId, { now });
        return printResult(command, { id, runId, stopping: [runId] }, () => told(runId));
      }
      const { id, stopping } = await pawl.stop(name, { now });
      printResult(command, { id, status: 'stopped', stopping }, () =>
        [...stopping.map(told), `${oneLine(id)} stays stopped until \`${shellCommand('pawl', 'reset', id)}\`.`].join(
          '\n',
        ),
      );
    }),
  );
}
