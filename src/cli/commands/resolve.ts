import { type Command, Option } from 'commander';
import type { LedgerEntry } from '../../client/index.ts';
import { PawlError } from '../../protocol/errors.ts';
import { runIdInKey } from '../../protocol/run-ref.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { withClient } from '../context.ts';
import { note, printResult } from '../output.ts';
import { parseJson } from '../parse-values.ts';
import { oneLine } from '../text.ts';

interface Flags {
  done?: true;
  notDone?: true;
  receipt?: string;
  retry?: true;
}

export function registerResolve(program: Command): void {
  const command = program
    .command('resolve')
    .description('settle a side effect whose outcome is unknown')
    .argument('<store>')
    .argument('<key>', 'as `pawl status` shows it')
    .option('--done', 'it happened: never do it again')
    .option('--receipt <json>', "with --done: the step's value for later runs")
    .addOption(new Option('--not-done', 'it did not happen: the next run may do it').conflicts(['done', 'receipt']))
    .option('--retry', 'then retry its run, which goes on past the step or runs it again');
  command.action(async (store: string, key: string, { done, notDone, receipt, retry }: Flags) => {
    if (!done && !notDone) throw new PawlError('usage', 'Say whether it happened: add --done or --not-done.');
    const value = receipt === undefined ? undefined : parseJson(receipt, '--receipt');
    await withClient(command, async (pawl) => {
      const resolved = await pawl.ledger.resolve(store, key, done ? { done, receipt: value } : { done: false });
      if (!retry) return printResult(command, resolved, () => `${verdictOn(resolved)} ${whatFollows(resolved)}`);
      note(verdictOn(resolved));
      if (!resolved.runId)
        throw new PawlError('not-found', 'It was imported, so there is no run to retry. Start a new one.');
      const { followRetry } = await import('../run-to-end.ts');
      const retryCommand = shellCommand('pawl', 'retry', resolved.runId);
      await followRetry(command, pawl, resolved.runId, {}).catch((error: unknown) => {
        if (!(error instanceof PawlError) || !['stopped', 'busy'].includes(error.code)) throw error;
        throw new PawlError(error.code, `${error.message} Then go on with \`${retryCommand}\`.`);
      });
    });
  });
}

const verdictOn = ({ key, state }: LedgerEntry) => `${oneLine(key, 100)} is ${state === 'done' ? 'done' : 'not done'}.`;

function whatFollows({ key, state, runId }: LedgerEntry): string {
  const isDone = state === 'done';
  // A key that belongs to one run means nothing to the next.
  if (runId === undefined || !runIdInKey(key.slice(0, key.lastIndexOf('#')))) {
    return isDone ? 'It will not be repeated.' : 'The next run may do it.';
  }
  const retry = `\`${shellCommand('pawl', 'retry', runId)}\` ${isDone ? 'goes on past it' : 'runs it again'}.`;
  return `${retry} A new run starts from the top, and does every step anew.`;
}
