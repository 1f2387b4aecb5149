import type { Command } from 'commander';
import type { AnswerFile, InboxItem } from '../../client/index.ts';
import { PawlError } from '../../protocol/errors.ts';
import { isRenaming } from '../../protocol/repair.ts';
import { answerValue } from '../../protocol/typed-values.ts';
import { clientAction, withClient } from '../context.ts';
import { exitStatusOfError, note, printJson, printResult, printText, wantsJson } from '../output.ts';
import { oneLine, plain, stderrColors } from '../text.ts';
import { itemWithCommand } from '../views/inbox.ts';
import { unknownEffectsView } from '../views/status.ts';

export function registerInbox(program: Command): void {
  const command = program
    .command('inbox')
    .description('list the approvals, questions, repairs, logins and variables that wait for you');
  clientAction(command, async (pawl) => {
    const items = await pawl.inbox();
    if (wantsJson(command)) return printJson(items);
    const views = items.map(itemWithCommand);
    printText([...views, ...unknownEffectsView(await pawl.list())].join('\n\n') || 'Nothing waits for you.');
  });
}

const itemsCommand = (program: Command, name: string, description: string) =>
  program.command(name).description(description).argument('<items...>', 'ids from `pawl inbox`');

export function registerApprove(program: Command): void {
  const command = itemsCommand(program, 'approve', 'approve waiting items');
  command.option('--text <text>', 'approve this text in place of the draft');
  command.action((ids: string[], { text }: { text?: string }) => {
    if (text !== undefined && ids.length > 1) {
      throw new PawlError('usage', '--text replaces one draft. Name one item, and put the text in quotes.');
    }
    return withClient(command, (pawl) => settleItems(command, ids, 'approved', (id) => pawl.approve(id, { text })));
  });
}

export function registerReject(program: Command): void {
  const command = itemsCommand(program, 'reject', 'reject waiting items');
  clientAction(command, (pawl, ids: string[]) => settleItems(command, ids, 'rejected', (id) => pawl.reject(id)));
}

export function registerSupply(program: Command): void {
  const command = itemsCommand(program, 'supply', "give waiting runs their shell's variables again, from this shell");
  clientAction(command, (pawl, ids: string[]) => settleItems(command, ids, 'supplied', (id) => pawl.supply(id)));
}

export function registerAnswer(program: Command): void {
  const command = program
    .command('answer')
    .description('answer a waiting question')
    .argument('<item>', 'an id from `pawl inbox`')
    .argument('<value>', 'JSON, or else text')
    .option('--file <[name=]path>', 'a file for a question that asks for some; repeatable', collectFile);
  clientAction(command, async (pawl, id: string, text: string, { file: files }: { file?: AnswerFile[] }) => {
    const item = (await pawl.inbox()).find((each) => each.id === id);
    await settleItems(command, [id], 'answered', () => pawl.answer(item ?? id, answerValue(text, item), { files }));
  });
}

function collectFile(text: string, earlier: AnswerFile[] = []): AnswerFile[] {
  const [, name, path = text] = /^([^=/]+)=(.+)$/s.exec(text) ?? [];
  return [...earlier, { name, path }];
}

type Outcome = 'approved' | 'rejected' | 'answered' | 'supplied';

/** Settles each item and reports on all. One that is refused does not keep the others from being settled. */
async function settleItems(
  command: Command,
  ids: string[],
  outcome: Outcome,
  settle: (id: string) => Promise<InboxItem>,
): Promise<void> {
  const settled: InboxItem[] = [];
  const refused: { id: string; message: string }[] = [];
  for (const id of new Set(ids)) {
    try {
      settled.push(await settle(id));
    } catch (error) {
      if (!(error instanceof PawlError) || ids.length === 1) throw error;
      note(`${stderrColors.red('error:')} ${plain(error.message)}`);
      refused.push({ id, message: error.message });
      process.exitCode = exitStatusOfError(error.code);
    }
  }
  if (settled.length === 0 && !wantsJson(command)) return;
  printResult(command, { [outcome]: settled.map(({ id, runId }) => ({ id, runId })), refused }, () =>
    settled.map((item) => `${oneLine(item.id)} ${outcome}; ${oneLine(sequelOf(item, outcome))}.`).join('\n'),
  );
}

function sequelOf({ runId, repair }: InboxItem, outcome: Outcome): string {
  if (repair && outcome === 'rejected') return repair.isLeft ? 'that guess is not made again' : 'its step fails';
  const files = new Set(repair?.changes.filter(isRenaming).map(({ holder }) => `${holder.file} is repaired`));
  return [...files, ...(repair?.isLeft ? [] : [`run ${runId} goes on`])].join(', and ');
}
