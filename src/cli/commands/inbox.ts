import type { Command } from 'commander';
import { printJson, printText, wantsJson } from '../output.ts';
import { colors, plain } from '../text.ts';
import { itemView } from '../views/inbox.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = program
    .command('inbox')
    .description('list the approvals, questions, logins and variables that wait for you');
  command.action(() =>
    withClient(command, async (pawl) => {
      const items = await pawl.inbox();
      if (wantsJson(command)) return printJson(items);
      const { unknownEffectsView } = await import('../views/status.ts');
      const views = items.map((item) => `${itemView(item, colors)}\n${colors.cyan(plain(item.command))}`);
      printText([...views, ...unknownEffectsView(await pawl.list())].join('\n\n') || 'Nothing waits for you.');
    }),
  );
}
