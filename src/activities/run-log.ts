import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Project } from '../project/project.ts';
import { runLogFile } from '../project/run-files.ts';
import { messageOf } from '../protocol/errors.ts';
import type { LogEntry } from '../protocol/run.ts';

/** A log that cannot be written never fails a run. */
export function appendToRunLog(project: Project, runId: string, entries: LogEntry[]): void {
  const file = runLogFile(project, runId);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
  } catch (error) {
    console.error(`Cannot write the log of run ${runId}: ${messageOf(error)}`);
  }
}
