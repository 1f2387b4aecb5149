import { type Command, Option } from 'commander';
import { PawlError } from '../../protocol/errors.ts';
import { printResult } from '../output.ts';
import { parseJson } from '../parse-values.ts';
import { oneLine } from '../text.ts';
import { withClient } from '../with-client.ts';

interface Flags {
  done?: true;
  notDone?: true;
  receipt?: string;
}

export function register(program: Command): void {
  const command = program
    .command('resolve')
    .description('settle a side effect whose outcome is unknown')
    .argument('<store>')
    .argument('<key>', 'as `pawl status` shows it')
    .option('--done', 'it happened: never do it again')
    .option('--receipt <json>', "with --done: the step's value for later runs")
    .addOption(new Option('--not-done', 'it did not happen: the next run may do it').conflicts(['done', 'receipt']));
  command.action(async (store: string, key: string, { done, notDone, receipt }: Flags) => {
    if (!done && !notDone) throw new PawlError('usage', 'Say whether it happened: add --done or --not-done.');
    const value = receipt === undefined ? undefined : parseJson(receipt, '--receipt');
    const resolved = await withClient(command, (pawl) =>
      pawl.ledger.resolve(store, key, done ? { done, receipt: value } : { done: false }),
    );
    const meaning = done ? 'is done, and will not be repeated' : 'is not done; the next run may do it';
    printResult(command, resolved, () => `${oneLine(resolved.key, 100)} ${meaning}.`);
  });
}
