import { mkdirSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { graphOf } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';
import { thinPictures } from '../project/folder/commit-pictures.ts';
import { appendToParts } from '../project/folder/line-parts.ts';
import type { Project } from '../project/folder/project.ts';
import { runFolder, runGraphFile, runItemsFile, runJournalFile, runLogFile } from '../project/folder/run-files.ts';
import { messageOf } from '../protocol/errors.ts';
import type { LogEntry } from '../protocol/run.ts';
import type { ItemNote } from '../protocol/run-item.ts';
import type { StepVisit } from '../protocol/step-visit.ts';

/** Each file keeps three parts. docs/reference/limits.md states what they add up to. */
const PART_BYTES = { log: 3 * 2 ** 20, journal: 4 * 2 ** 20, items: 40 * 2 ** 20 };

export function appendToRunLog(project: Project, runId: string, entries: LogEntry[], visits: StepVisit[] = []): void {
  writeForPeople(project, runId, () => {
    appendLines(runLogFile(project, runId), entries, PART_BYTES.log);
    appendLines(runJournalFile(project, runId), visits, PART_BYTES.journal);
    thinPictures(project, runId, visits);
  });
}

export function appendToRunItems(project: Project, runId: string, notes: ItemNote[]): void {
  writeForPeople(project, runId, () => appendLines(runItemsFile(project, runId), notes, PART_BYTES.items));
}

export function keepRunGraph(project: Project, runId: string, plan: Plan): void {
  writeForPeople(project, runId, () =>
    writeFileAtomic.sync(runGraphFile(project, runId), JSON.stringify(graphOf(plan)), { fsync: false }),
  );
}

/** A log that cannot be written never fails a run. */
export function writeForPeople(project: Project, runId: string, write: () => void): void {
  try {
    mkdirSync(runFolder(project, runId), { recursive: true, mode: 0o700 });
    write();
  } catch (error) {
    console.error(`Cannot write the log of run ${runId}: ${messageOf(error)}`);
  }
}

function appendLines(file: string, lines: object[], partBytes: number): void {
  if (lines.length > 0) appendToParts(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(''), partBytes);
}
