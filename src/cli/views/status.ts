import { isUnusedExample } from '../../client/definitions/unused-example.ts';
import type { BrowserQueue, OpenRunStatus, UnknownEffect, WorkflowStatus } from '../../client/index.ts';
import { listenerLines } from '../../client/triggers/events/listener-lines.ts';
import { TRIGGER_WORDS } from '../../client/triggers/trigger-words.ts';
import { count } from '../../protocol/clip.ts';
import { traitsOf } from '../../protocol/format-traits.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { ago, colors as c, indent, oneLine, plain, roughly, shortPath, statusWord, table, tinted } from '../text.ts';
import { activeLines } from './progress.ts';
import { outcome } from './record.ts';
import { clockTime } from './schedules.ts';

const NO_WORKFLOWS = 'This project has no workflows yet. Write one with `pawl new ID`.';
const NONE_OF_YOURS = 'You have no workflows of your own yet. Write one with `pawl new ID`.';

/** The user's workflows, and below them the shipped ones that have not been used. */
export function workflowList(statuses: WorkflowStatus[]): string {
  if (statuses.length === 0) return NO_WORKFLOWS;
  const inUse = statuses.filter((status) => !isUnusedExample(status));
  const examples = statuses
    .filter(isUnusedExample)
    .map(({ id, name, description }) => [`  ${oneLine(id)}`, c.dim(oneLine(description ?? name, 100))]);
  const first = inUse.length > 0 ? workflowTable(inUse) : NONE_OF_YOURS;
  return examples.length > 0 ? `${first}\n\n${c.bold('Shipped with pawl')}\n${table(examples)}` : first;
}

function workflowTable(statuses: WorkflowStatus[]): string {
  const rows = statuses.map((status) => {
    const { id, name, file, state } = status;
    return [
      c.bold(oneLine(id)),
      tinted(statusWord(status)),
      String(state.runCount),
      state.lastRun ? `${outcome(state.lastRun)} ${ago(state.lastRun.finishedAt)}` : 'never',
      oneLine(TRIGGER_WORDS.map(({ label }) => label(status)).findLast(Boolean) || '-', 30),
      status.nextRunAt ? `in ${roughly(Date.parse(status.nextRunAt) - Date.now())}` : '-',
      file === null
        ? c.yellow('(no file in the project)')
        : oneLine(name === id ? (status.description ?? '') : name, traitsOf(status.format).hasComponents ? 100 : 40),
    ];
  });
  return table(rows, ['ID', 'STATUS', 'RUNS', 'LAST RUN', 'SCHEDULE', 'NEXT', 'NAME']);
}

export function statusView(statuses: WorkflowStatus[]): string {
  const shown = statuses.filter((status) => !status.hidden || statusWord(status) !== 'idle');
  return [workflowList(shown), ...sections(statuses)].join('\n\n');
}

export function oneStatusView(status: WorkflowStatus): string {
  const { id, file, state, nextRunAt } = status;
  const last = state.lastRun;
  const head = [
    `${c.bold(oneLine(id))}: ${tinted(statusWord(status))}, ${count(state.runCount, 'run')}`,
    c.dim(file === null ? 'It has no file in the project.' : shortPath(file)),
    state.quietRuns && `${count(state.quietRuns, 'scheduled run')} found nothing new. History leaves those out.`,
    state.status === 'stopped' && `It stays stopped until \`${shellCommand('pawl', 'reset', id)}\`.`,
    ...TRIGGER_WORDS.map(({ line }) => line?.(status)),
    ...listenerLines(status).map((line) => plain(line)),
    nextRunAt && `Next run: ${clockTime(nextRunAt)}`,
    last && `Last run: ${outcome(last)} ${ago(last.finishedAt)}, ${oneLine(last.runId)}`,
    status.settledRun
      ? indent(
          `Its unknown effects are settled. \`${plain(shellCommand('pawl', 'retry', status.settledRun))}\` does what is left.`,
        )
      : last?.error && indent(plain(last.error)),
  ];
  return [head.filter(Boolean).join('\n'), ...sections([status])].join('\n\n');
}

function sections(statuses: WorkflowStatus[]): string[] {
  const browsers = new Map(statuses.flatMap(({ browsers }) => browsers).map((line) => [line.profile, line]));
  const openRuns = statuses.flatMap(({ running }) => running.map(openRun));
  return [
    ...section('Open runs', openRuns),
    ...section('Queued events', statuses.length > 1 ? statuses.flatMap(queuedLine) : []),
    ...section('Browsers', [...browsers.values()].map(queueLine)),
    ...unknownEffectsView(statuses),
    ...section('Broken', statuses.flatMap(firstError)),
  ];
}

export function unknownEffectsView(statuses: WorkflowStatus[]): string[] {
  const effects = statuses.flatMap(({ unknownEffects }) => unknownEffects);
  return section('Unknown effects', effects.map(unknownEffect));
}

function section(title: string, parts: string[]): string[] {
  return parts.length > 0 ? [`${c.bold(title)}\n${indent(parts.join('\n'))}`] : [];
}

function openRun({ runId, startedAt, dryRun, practice, stopping, active, inbox }: OpenRunStatus): string {
  const facts = [
    `started ${ago(startedAt)}`,
    dryRun && 'dry run',
    practice && 'practice',
    stopping && 'stopping',
  ].filter(Boolean);
  const waits = inbox.map(
    ({ title, text, command }) => `waits for you: ${oneLine(title ?? text, 40)}  ${run(command)}`,
  );
  const doing = [...waits, ...activeLines(active)].map((line) => indent(line));
  return [`${oneLine(runId)}  ${c.dim(facts.join(', '))}`, ...doing].join('\n');
}

const queuedLine = ({ id, queue }: WorkflowStatus) =>
  queue ? [`${oneLine(id)}: ${queue.length}, first ${queue.next}`] : [];

function queueLine({ platform, holder, waiting }: BrowserQueue): string {
  const queue = waiting.map((runId, index) => `  ${index + 1}. ${oneLine(runId)} waits`);
  return [`${oneLine(platform)}: held by ${oneLine(holder)}`, ...queue].join('\n');
}

function unknownEffect({ store, key, reason, since, commands }: UnknownEffect): string {
  return [
    `${c.red(oneLine(`${store} ${key}`, 100))}  ${c.dim(ago(since))}`,
    `  ${oneLine(reason, 300)}`,
    `  if it happened: ${run(commands.done)}`,
    `  if it did not:  ${run(commands.notDone)}`,
  ].join('\n');
}

function firstError({ id, problems }: WorkflowStatus): string[] {
  const error = problems.find(({ severity }) => severity === 'error');
  if (!error) return [];
  const where = `${shortPath(error.file)}:${error.line}`;
  return [`${where}: ${oneLine(error.message, 200)}\n  ${run(shellCommand('pawl', 'validate', id))}`];
}

const run = (command: string) => c.cyan(plain(command));
