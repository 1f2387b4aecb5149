import { sendPlainNotice } from '../../project/temporal/notices.ts';
import type { DefinitionMemo, Finish } from '../../protocol/definition.ts';
import { isSlotRunId } from '../../protocol/names.ts';
import { rehearsalOf } from '../../protocol/run.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import type { Host } from '../host.ts';

/** Tells of a real run that went wrong. Whoever stopped one knows that already. */
export async function tellOfEnd(
  { project, temporal }: Host,
  { run, record }: Finish,
  { failedEvents }: DefinitionMemo,
): Promise<void> {
  const { id: workflow, runId, status, reason, error = '', finishedAt } = record;
  if (status === 'success' || reason === 'stopped' || rehearsalOf(record)) return;
  // A schedule that fails every minute would use up a day's messages, and drafts would wait behind them.
  const hour = finishedAt.slice(0, 13);
  const isForEvent = failedEvents?.some((each) => each.runId === runId);
  const retry = isForEvent ? `\nIts event starts no other run. To go on: ${shellCommand('pawl', 'retry', runId)}` : '';
  await sendPlainNotice(project, temporal, {
    id: isSlotRunId(runId) ? `end/${workflow}/${hour}/${error.replaceAll(runId, '')}` : `end/${run.chain}`,
    title: `${workflow}: a run ${status === 'failed' ? 'failed' : 'ended partial'}`,
    text: error,
    advice: `At the computer: ${shellCommand('pawl', 'logs', runId)}${retry}`,
    workflow,
    runId,
  });
}
