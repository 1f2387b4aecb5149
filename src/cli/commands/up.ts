import type { Command } from 'commander';
import { projectOf } from '../context.ts';
import { printResult } from '../output.ts';
import { table } from '../text.ts';

export function register(program: Command): void {
  program
    .command('up')
    .description('start Temporal and a worker in the background, until `pawl down`')
    .action(async (_options, command: Command) => {
      const { up } = await import('../../client/background.ts');
      const running = await up(projectOf(command));
      const server = running.temporalUi ? `pid ${running.serverPid}` : 'external';
      printResult(command, running, () =>
        table([
          ['Temporal', `${running.address}, namespace ${running.namespace} (${server})`],
          ...(running.temporalUi ? [['Web UI', running.temporalUi]] : []),
          ['Worker', `pid ${running.workerPid}`],
        ]),
      );
    });
}
