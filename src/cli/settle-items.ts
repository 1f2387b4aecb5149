import type { Command } from 'commander';
import type { InboxItem } from '../client/index.ts';
import { PawlError } from '../protocol/errors.ts';
import { exitStatusOfError } from './exit-status.ts';
import { note, printResult, wantsJson } from './output.ts';
import { oneLine, plain, stderrColors } from './text.ts';

type Outcome = 'approved' | 'rejected' | 'answered' | 'supplied';

/** Settles each item and reports on all. One that is refused does not keep the others from being settled. */
export async function settleItems(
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
    settled.map(({ id, runId }) => `${oneLine(id)} ${outcome}; run ${oneLine(runId)} goes on.`).join('\n'),
  );
}
