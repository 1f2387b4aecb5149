import type { Command } from 'commander';
import { settleItems } from '../settle-items.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = program
    .command('supply')
    .description("give waiting runs their shell's variables again, from this shell")
    .argument('<items...>', 'ids from `pawl inbox`');
  command.action((ids: string[]) =>
    withClient(command, (pawl) => settleItems(command, ids, 'supplied', (id) => pawl.supply(id))),
  );
}
