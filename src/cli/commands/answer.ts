import type { Command } from 'commander';
import type { AnswerFile } from '../../client/index.ts';
import { answerValue } from '../../protocol/typed-values.ts';
import { settleItems } from '../settle-items.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = program
    .command('answer')
    .description('answer a waiting question')
    .argument('<item>', 'an id from `pawl inbox`')
    .argument('<value>', 'JSON, or else text')
    .option('--file <[name=]path>', 'a file for a question that asks for some; repeatable', collectFile);
  command.action((id: string, text: string, { file: files }: { file?: AnswerFile[] }) =>
    withClient(command, async (pawl) => {
      const item = (await pawl.inbox()).find((each) => each.id === id);
      await settleItems(command, [id], 'answered', () => pawl.answer(item ?? id, answerValue(text, item), { files }));
    }),
  );
}

function collectFile(text: string, earlier: AnswerFile[] = []): AnswerFile[] {
  const [, name, path = text] = /^([^=/]+)=(.+)$/s.exec(text) ?? [];
  return [...earlier, { name, path }];
}
