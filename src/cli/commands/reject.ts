import type { Command } from 'commander';
import { settleItems } from '../settle-items.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = program
    .command('reject')
    .description('reject waiting items')
    .argument('<items...>', 'ids from `pawl inbox`');
  command.action((ids: string[]) =>
    withClient(command, (pawl) => settleItems(command, ids, 'rejected', (id) => pawl.reject(id))),
  );
}
