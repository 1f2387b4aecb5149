import type { RunRecord } from '../../client/index.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { ago, type Colors, colors, indent, oneLine, plain, table, tinted, took } from '../text.ts';

const MAX_OUTPUT_LINES = 40;
const MAX_OUTPUT_LENGTH = 4000;

export function outcome({ status, reason, dryRun, practice }: RunRecord, c: Colors = colors): string {
  const details = [reason !== 'error' && reason, dryRun && 'dry run', practice && 'practice'].filter(Boolean);
  return `${tinted(status, c)}${details.length > 0 ? ` (${details.join(', ')})` : ''}`;
}

/** How a run ended, and why. */
export function verdict(record: RunRecord, c: Colors): string {
  const { id, stepsCompleted, stepsTotal, stepsLeftOut, usage, error, warnings = [] } = record;
  const tokens = usage ? usage.inputTokens + usage.outputTokens : 0;
  const facts = [
    `${stepsCompleted}/${stepsTotal} steps in ${took(record)}`,
    stepsLeftOut && `${stepsLeftOut} left out`,
    tokens > 0 && `${tokens} tokens`,
    usage?.usd && `$${usage.usd.toFixed(4)}`,
  ];
  return [
    `${c.bold(oneLine(id))}: ${outcome(record, c)}, ${facts.filter(Boolean).join(', ')}`,
    ...(error ? [indent(plain(error))] : []),
    ...warnings.map((warning) => `${c.yellow('warning:')} ${plain(warning)}`),
  ].join('\n');
}

/** @param noRetry Why the run cannot be retried, to say in place of how to. */
export function recordView(record: RunRecord, noRetry?: string): string {
  return [verdict(record, colors), ...outputLines(record), ...(noRetry ? [plain(noRetry)] : retryHint(record))].join(
    '\n',
  );
}

function outputLines({ output, runId }: RunRecord): string[] {
  if (output === null) return [];
  const whole = plain(typeof output === 'string' ? output : JSON.stringify(output, null, 2));
  const shown = whole.slice(0, MAX_OUTPUT_LENGTH).split('\n').slice(0, MAX_OUTPUT_LINES).join('\n');
  const rest = shown === whole ? '' : colors.dim(`\n… the rest: ${shellCommand('pawl', 'show', runId, '--json')}`);
  return [`${shown}${rest}`];
}

function retryHint({ status, dryRun, imported, runId }: RunRecord): string[] {
  if (status !== 'failed' || dryRun || imported) return [];
  return [`Once the cause is mended, go on with: ${colors.cyan(plain(shellCommand('pawl', 'retry', runId)))}`];
}

export function historyView(records: RunRecord[]): string {
  const rows = records.map((record) => [
    oneLine(record.runId),
    outcome(record),
    `${record.stepsCompleted}/${record.stepsTotal}`,
    ago(record.finishedAt),
    took(record),
    oneLine(record.error ?? '', 50),
  ]);
  return table(rows, ['RUN', 'RESULT', 'STEPS', 'ENDED', 'TOOK', records.some(({ error }) => error) ? 'ERROR' : '']);
}
