import type { Command } from 'commander';
import { printResult } from '../output.ts';
import { colors, plain } from '../text.ts';
import { itemView } from '../views/inbox.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = program.command('inbox').description('list the approvals, questions and logins that wait for you');
  command.action(async () => {
    const items = await withClient(command, (pawl) => pawl.inbox());
    const views = () => items.map((item) => `${itemView(item, colors)}\n${colors.cyan(plain(item.command))}`);
    printResult(command, items, () => views().join('\n\n') || 'Nothing waits for you.');
  });
}
