import type { Command } from 'commander';
import { projectOf } from '../context.ts';
import { printResult } from '../output.ts';

export function register(program: Command): void {
  program
    .command('down')
    .description(
      'stop the background worker and the embedded Temporal. A running executor is cut off; other open runs go on at the next start',
    )
    .action(async (_options, command: Command) => {
      const { down } = await import('../../client/background.ts');
      const stopped = await down(projectOf(command));
      printResult(command, { stopped }, () =>
        stopped ? 'Stopped. Open runs go on when pawl is next started.' : 'Nothing was running.',
      );
    });
}
