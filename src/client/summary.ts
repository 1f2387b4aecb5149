import { clip, count } from '../protocol/clip.ts';
import { INBOX_KINDS } from '../protocol/inbox-kinds.ts';
import { rehearsalOf } from '../protocol/run.ts';
import { shellCommand } from '../protocol/shell-command.ts';
import type { Session } from './session.ts';
import { listStatuses } from './status.ts';
import { listApplied } from './triggers/declared.ts';
import type { ScheduleStatus } from './triggers/schedules/types.ts';
import type { Trigger } from './triggers/trigger.ts';
import { TRIGGERS } from './triggers/triggers.ts';
import type { WorkflowStatus } from './types.ts';

const MAX_ATTENTION_LINES = 20;
const MAX_ITEMS_PER_WORKFLOW = 3;
const MAX_TEXT_LENGTH = 100;
/** A command that is cut short would be wrong, so a longer one is left to `pawl status`. */
const MAX_COMMAND_LENGTH = 300;

const COMMANDS = `### Control commands
\`pawl run ID\`, \`start ID\`, \`stop ID\`, \`reset ID\`, \`status ID\`, \`history ID\`, \`logs ID\`, \`inbox\``;

export async function readSummary(session: Session): Promise<string> {
  const summary = writeSummary(...(await Promise.all([listStatuses(session), listApplied(session, TRIGGERS)])));
  const standby = await session.standby();
  return standby ? `${standby}\n\n${summary}` : summary;
}

/** Markdown for an agent's context: what needs attention, then one line for each workflow. */
export function writeSummary(statuses: WorkflowStatus[], applied?: Map<Trigger, ScheduleStatus[]>): string {
  const ask = (part: 'fact' | 'heldUp', status: WorkflowStatus) =>
    TRIGGERS.flatMap((trigger) => {
      const own = applied?.get(trigger)?.find(({ id }) => id === status.id);
      return trigger.summary[part]?.(status, own) ?? [];
    });
  const heldUp = (status: WorkflowStatus) => ask('heldUp', status).map((words) => `- \`${status.id}\` ${words}`);
  const shown = statuses.filter(({ hidden }) => !hidden);
  const attention = [unknownEffects, waitingItems, heldUp, faults, unhandledEvents].flatMap((linesOf) =>
    statuses.flatMap(linesOf),
  );
  const listed = capped(attention, MAX_ATTENTION_LINES, (more) => `- ${more} more: \`pawl status\``);
  return [
    `## Workflow Status Summary\nTotal workflows: ${shown.length}`,
    attention.length > 0 && ['### Needs attention', ...listed].join('\n'),
    shown.length > 0 && ['### Workflows', ...shown.map((status) => overview(status, ask('fact', status)))].join('\n'),
    ...TRIGGERS.map((trigger) => trigger.summary.footnote?.(shown, applied?.get(trigger) ?? [])),
    COMMANDS,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function unknownEffects({ id, unknownEffects }: WorkflowStatus): string[] {
  const status = `\`${shellCommand('pawl', 'status', id)}\``;
  const lines = unknownEffects.map(({ reason, commands }) => {
    const settle = commands.done.length > MAX_COMMAND_LENGTH ? status : `\`${commands.done}\` (or \`--not-done\`)`;
    return `- \`${id}\` has an unknown effect: ${quoted(reason)}. Find out whether it happened, then ${settle}`;
  });
  return capped(lines, MAX_ITEMS_PER_WORKFLOW, (more) => `- \`${id}\` has ${more} more unknown effects: ${status}`);
}

function waitingItems({ id, running, repairs = [] }: WorkflowStatus): string[] {
  const lines = running
    .flatMap(({ inbox }) => inbox)
    .concat(repairs)
    .map(
      (item) =>
        `- \`${id}\` waits for ${INBOX_KINDS[item.kind].waitsFor}: ${quoted(item.title ?? item.text)}. \`${item.command}\``,
    );
  return capped(lines, MAX_ITEMS_PER_WORKFLOW, (more) => `- \`${id}\` waits for ${more} more: \`pawl inbox\``);
}

function faults({
  id,
  problems,
  running,
  settledRun,
  unknownEffects,
  state: { status, lastRun },
}: WorkflowStatus): string[] {
  const error = problems.find(({ severity }) => severity === 'error');
  const command = (name: string) => `\`${shellCommand('pawl', name, id)}\``;
  if (error) return [`- \`${id}\` is broken: ${quoted(error.message)}. ${command('validate')}`];
  if (status === 'stopped') return [`- \`${id}\` is stopped until ${command('reset')}`];
  if (running.length > 0 || !lastRun?.error || lastRun.reason === 'stopped') return [];
  // Keys that are still unknown have their own lines, and the others need nothing more.
  if (settledRun || (lastRun.reason === 'unknown-effect' && unknownEffects.length > 0)) return [];
  return [`- \`${id}\` last ended ${lastRun.status}: ${quoted(lastRun.error)}. ${command('logs')}`];
}

function unhandledEvents({ id, failedEvents = [] }: WorkflowStatus): string[] {
  const lines = failedEvents.map(
    (runId) => `- \`${id}\` has an event whose run went wrong: \`${shellCommand('pawl', 'retry', runId)}\``,
  );
  const status = shellCommand('pawl', 'status', id, '--json');
  return capped(lines, MAX_ITEMS_PER_WORKFLOW, (more) => `- \`${id}\` has ${more} more such events: \`${status}\``);
}

function overview({ id, name, file, broken, state, running, nextRunAt }: WorkflowStatus, triggers: string[]): string {
  const { status, runCount, lastRun: last } = state;
  const facts = [
    `**${broken && status === 'idle' ? 'broken' : status}**${running.length > 1 ? ` (${running.length} open)` : ''}`,
    file === null && 'no file in the project',
    ...triggers,
    nextRunAt && `next ${nextRunAt.slice(0, 16)}Z`,
    last ? count(runCount, 'run') : 'never run',
    last && `last ${last.status} (${last.stepsCompleted}/${last.stepsTotal} steps) ${last.finishedAt.slice(0, 16)}Z`,
    last?.reason === 'unknown-effect' && `once settled, \`${shellCommand('pawl', 'retry', last.runId)}\` goes on`,
    last && rehearsalOf(last) && `${rehearsalOf(last)} only`,
  ];
  return `- ${name === id ? `\`${id}\`` : `${clip(name, MAX_TEXT_LENGTH)} (\`${id}\`)`}: ${facts.filter(Boolean).join(', ')}`;
}

function capped(lines: string[], max: number, rest: (count: number) => string): string[] {
  return lines.length <= max + 1 ? lines : [...lines.slice(0, max), rest(lines.length - max)];
}

/** Text from a run stays on one line and inside quotes, so that it cannot pose as part of the summary. */
const quoted = (text: string) => JSON.stringify(clip(text, MAX_TEXT_LENGTH).replace(/\.$/, '').replaceAll('"', "'"));
