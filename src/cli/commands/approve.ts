import type { Command } from 'commander';
import { PawlError } from '../../protocol/errors.ts';
import { settleItems } from '../settle-items.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = program
    .command('approve')
    .description('approve waiting items')
    .argument('<items...>', 'ids from `pawl inbox`')
    .option('--text <text>', 'approve this text in place of the draft');
  command.action((ids: string[], { text }: { text?: string }) => {
    if (text !== undefined && ids.length > 1) {
      throw new PawlError('usage', '--text replaces one draft. Name one item, and put the text in quotes.');
    }
    return withClient(command, (pawl) => settleItems(command, ids, 'approved', (id) => pawl.approve(id, { text })));
  });
}
