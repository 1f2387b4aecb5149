import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Project, stateFolder } from '../../project/folder/project.ts';
import { renewSchedules } from '../../project/temporal/schedules.ts';
import { noticeSilences } from '../../project/temporal/silence.ts';
import { shelfOf } from '../../project/temporal/stored-values.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { messageOf } from '../../protocol/errors.ts';
import { DAY_MS, describeNamespace, enrolStateFolder, prune } from './prune.ts';

const HOUR_MS = 3_600_000;

/** Looks after schedules hourly, and prunes once a day, counted over restarts, until `signal` aborts. It never rejects. */
export async function keepHouse(project: Project, temporal: Temporal, signal: AbortSignal): Promise<void> {
  const complain = (error: unknown) => {
    if (!signal.aborted) console.error(`Housekeeping failed, and is tried again in an hour: ${messageOf(error)}`);
  };
  while (!signal.aborted) {
    await Promise.all([renewSchedules(temporal).catch(complain), tidyIfDue(project, temporal).catch(complain)]);
    await sleep(HOUR_MS, undefined, { signal, ref: false }).catch(() => {});
    // This waits for the first hour, so that a schedule can catch up after a time in which pawl was down.
    if (!signal.aborted) await noticeSilences(project, temporal).catch(complain);
  }
}

async function tidyIfDue(project: Project, temporal: Temporal): Promise<void> {
  // This namespace is listed from its first day, so that no other one prunes its runs' files and values.
  const { id } = await describeNamespace(temporal);
  await enrolStateFolder(project, id);
  await (await shelfOf(project)).enrol(id);
  const report = join(stateFolder(project), 'pruned.json');
  const last = statSync(report, { throwIfNoEntry: false })?.mtimeMs;
  if (last !== undefined && Date.now() - last < DAY_MS) return;
  const pruned = last === undefined ? {} : await prune(project, temporal);
  writeFileSync(report, `${JSON.stringify(pruned)}\n`);
}
