import type { ScheduleDescription } from '@temporalio/client';
import { shellCommand } from '../../protocol/shell-command.ts';
import { wantsNotices } from '../catalog/notify-file.ts';
import type { Project } from '../folder/project.ts';
import { readDefinitionMemo } from './definition-state.ts';
import { sendPlainNotice } from './notices.ts';
import { describeRun, readRunMemo } from './run-outcome.ts';
import { appliedTiming, describeSchedule, listSummaries } from './schedules.ts';
import type { Temporal } from './temporal.ts';

/** Set once nothing new has come for longer than the schedule's `expect`. A pause or a stop explains that already. */
export async function silenceOf(temporal: Temporal, id: string, schedule: ScheduleDescription) {
  const { expectMs } = appliedTiming(schedule);
  if (expectMs === undefined || schedule.state.paused) return undefined;
  const { stopped, newsAt = 0, running } = await readDefinitionMemo(temporal, id);
  // A run whose drafts wait has found something, but tells so only at its end.
  const open = await Promise.all(running.map((run) => describeRun(temporal, run)));
  const drafted = open.flatMap((run) => readRunMemo(run).inbox.filter(({ kind }) => kind === 'approve'));
  const times = [schedule.info.createdAt, newsAt, ...drafted.map(({ since }) => since)].map((time) => +new Date(time));
  if (stopped || Date.now() - Math.max(...times) <= expectMs) return undefined;
  const since = new Date(Math.max(...times)).toISOString();
  const advice = `Its source may have changed. \`${shellCommand('pawl', 'logs', id)}\` shows what the last run saw.`;
  return {
    since,
    text: `Nothing new has come since ${since.slice(0, 16)}Z, which is longer than it expects. ${advice}`,
  };
}

/** Sends one notice for each silence. */
export async function noticeSilence(project: Project, temporal: Temporal, id: string): Promise<void> {
  const schedule = wantsNotices(project) && (await describeSchedule(temporal, id));
  const silence = schedule && (await silenceOf(temporal, id, schedule));
  if (!silence) return;
  const title = `${id} has found nothing new`;
  await sendPlainNotice(project, temporal, { id: `silence/${id}/${silence.since}`, title, text: silence.text });
}

/** For the schedules whose runs do not end, or do not start. */
export async function noticeSilences(project: Project, temporal: Temporal): Promise<void> {
  if (!wantsNotices(project)) return;
  for (const id of (await listSummaries(temporal)).keys()) await noticeSilence(project, temporal, id);
}
