import type { Command } from 'commander';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = program
    .command('retry')
    .description('run what a run left undone, with the definition as it is now')
    .argument('<run-id>')
    .option('--from <step>', 'run this step and all that follows it again, except for "once" effects');
  command.action((earlier: string, { from }: { from?: string }) =>
    withClient(command, async (pawl) =>
      (await import('../follow-retry.ts')).followRetry(command, pawl, earlier, { from }),
    ),
  );
}
