import { type Command, Option } from 'commander';
import type { Pawl, Resolved } from '../../client/index.ts';
import { PawlError } from '../../protocol/errors.ts';
import { webAddress } from '../../protocol/receipt.ts';
import { afterResolving } from '../../protocol/resolution-words.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { withClient } from '../context.ts';
import { followRetry } from '../follow-run.ts';
import { note, printResult } from '../output.ts';
import { parseJson } from '../parse-values.ts';
import { plain } from '../text.ts';
import { doubtView, verdictOn } from '../views/doubt.ts';

interface Flags {
  show?: true;
  look?: true;
  done?: true;
  notDone?: true;
  receipt?: string;
  link?: string;
  retry?: true;
}

export function registerResolve(program: Command): void {
  const option = (flags: string, text: string, others: string[]) => new Option(flags, text).conflicts(others);
  const ofDone = ['done', 'receipt', 'link'];
  const command = program
    .command('resolve')
    .description('settle a side effect whose outcome is unknown')
    .argument('<store>')
    .argument('<key>', 'as `pawl status` shows it')
    .addOption(
      option('--show', 'tell what was sent, and what each answer leads to', [...ofDone, 'notDone', 'look', 'retry']),
    )
    .addOption(option('--look', 'run its proof or check again, and settle it if that finds it', [...ofDone, 'notDone']))
    .option('--done', 'it happened')
    .option('--link <url>', 'with --done: its permalink')
    .option('--receipt <json>', "with --done: the step's value for later steps")
    .addOption(option('--not-done', 'it did not happen', ofDone))
    .option('--retry', 'then retry its run, which goes on past the step or runs it again');
  command.action(async (store: string, key: string, { show, look, done, notDone, receipt, link, retry }: Flags) => {
    if (!show && !look && !done && !notDone) {
      const help = '--show tells what was sent, and --look has pawl look again.';
      throw new PawlError('usage', `Say whether it happened: add --done or --not-done. ${help}`);
    }
    const value = receipt === undefined ? undefined : (webAddress(receipt) ?? parseJson(receipt, '--receipt'));
    await withClient(command, async (pawl) => {
      if (show) {
        const doubt = await pawl.ledger.doubt(store, key);
        return printResult(command, doubt, () => doubtView(doubt));
      }
      const looked = look && (await pawl.ledger.lookAgain(store, key));
      if (looked && !looked.found) {
        process.exitCode = 1;
        return printResult(command, looked, () => plain(`It is still unknown. ${looked.why}`));
      }
      const how = done ? { done, receipt: value, link } : { done: false as const };
      const resolved = looked?.resolved ?? (await pawl.ledger.resolve(store, key, how));
      if (retry) return carryOn(command, pawl, resolved);
      printResult(command, looked ?? resolved, () => `${verdictOn(resolved)} ${plain(afterResolving(resolved))}`);
    });
  });
}

async function carryOn(command: Command, pawl: Pawl, resolved: Resolved): Promise<void> {
  note(verdictOn(resolved));
  if (resolved.lacks) note(plain(resolved.outlook.join(' ')));
  const runId = resolved.retry ?? resolved.runId;
  if (!runId) throw new PawlError('not-found', 'It was imported, so there is no run to retry. Start a new one.');
  await followRetry(command, pawl, runId, {}).catch((error: unknown) => {
    if (!(error instanceof PawlError) || !['stopped', 'busy'].includes(error.code)) throw error;
    throw new PawlError(error.code, `${error.message} Then go on with \`${shellCommand('pawl', 'retry', runId)}\`.`);
  });
}
