import type { Command } from 'commander';
import { PawlError } from '../../protocol/errors.ts';
import { printJson, printText, wantsJson } from '../output.ts';
import { settleItems } from '../settle-items.ts';
import { itemWithCommand } from '../views/inbox.ts';
import { unknownEffectsView } from '../views/status.ts';
import { withClient } from '../with-client.ts';

export function registerInbox(program: Command): void {
  const command = program
    .command('inbox')
    .description('list the approvals, questions, logins and variables that wait for you');
  command.action(() =>
    withClient(command, async (pawl) => {
      const items = await pawl.inbox();
      if (wantsJson(command)) return printJson(items);
      const views = items.map(itemWithCommand);
      printText([...views, ...unknownEffectsView(await pawl.list())].join('\n\n') || 'Nothing waits for you.');
    }),
  );
}

export function registerApprove(program: Command): void {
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

export function registerReject(program: Command): void {
  const command = program
    .command('reject')
    .description('reject waiting items')
    .argument('<items...>', 'ids from `pawl inbox`');
  command.action((ids: string[]) =>
    withClient(command, (pawl) => settleItems(command, ids, 'rejected', (id) => pawl.reject(id))),
  );
}

export function registerSupply(program: Command): void {
  const command = program
    .command('supply')
    .description("give waiting runs their shell's variables again, from this shell")
    .argument('<items...>', 'ids from `pawl inbox`');
  command.action((ids: string[]) =>
    withClient(command, (pawl) => settleItems(command, ids, 'supplied', (id) => pawl.supply(id))),
  );
}
