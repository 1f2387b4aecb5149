import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Repair } from '../../../protocol/repair.ts';
import type { InboxItem } from '../../../protocol/run.ts';
import { memoryFile } from '../../chrome/memory-file.ts';
import type { Project } from '../../folder/project.ts';
import { statOf } from '../../system/stat-of.ts';
import { holds } from './held-target.ts';

/*
 * The repairs that outlast their step. One that a step has left waits here, as its run may have ended. One that was
 * approved tells the runs whose plan still has the old target, and one that was rejected is not guessed again.
 */

export type RepairItem = InboxItem & { repair: Repair };

const recordSchema = z.object({
  item: z.custom<RepairItem>((item) => Array.isArray((item as Partial<RepairItem>)?.repair?.changes)),
  verdict: z.enum(['approve', 'reject']).optional(),
});
export type RepairRecord = z.output<typeof recordSchema>;

const folderOf = (project: Project) => join(project.stateDir, 'browser', 'repairs');
const fileOf = (project: Project, name: string) =>
  memoryFile(join(folderOf(project), name), recordSchema, { lasting: true });

/** A record counts only while its files are as it left them, so an edit by hand ends it. */
export function readRepairs(project: Project): RepairRecord[] {
  const names = statOf(folderOf(project)) ? readdirSync(folderOf(project)) : [];
  return names.flatMap((name) => fileOf(project, name).read() ?? []).filter((record) => stands(project, record));
}

const stands = (project: Project, { item, verdict }: RepairRecord) =>
  item.repair.changes.some(({ holder, from, to }) => holds(project, holder, verdict === 'approve' ? to : from));

/** The repairs that steps have left, and that nobody has settled. */
export const leftRepairs = (project: Project): RepairItem[] =>
  readRepairs(project).flatMap(({ item, verdict }) => (verdict ? [] : [item]));

/** It takes the place of the waiting records about the same entries. */
export function keepRepair(project: Project, record: RepairRecord): void {
  const entriesOf = ({ repair }: RepairItem) => repair.changes.map(({ holder }) => JSON.stringify(holder));
  const entries = entriesOf(record.item);
  for (const left of leftRepairs(project).filter((item) => entriesOf(item).every((entry) => entries.includes(entry)))) {
    rmSync(fileOf(project, `${left.repair.id}.json`).file, { force: true });
  }
  fileOf(project, `${record.item.repair.id}.json`).write(record);
}
