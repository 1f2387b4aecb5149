import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Project } from './project.ts';

export const runsFolder = (project: Project) => join(project.stateDir, 'runs');

/** Where a run's log and screenshots lie. A run id can be any text, so a hash keeps the name safe and unique. */
export function runFolder(project: Project, runId: string): string {
  const readable = runId.replace(/[^\w-]+/g, '_').slice(0, 80);
  const hash = createHash('sha256').update(runId).digest('hex').slice(0, 8);
  return join(runsFolder(project), `${readable}-${hash}`);
}

/** One JSON `LogEntry` a line. */
export const runLogFile = (project: Project, runId: string) => join(runFolder(project, runId), 'log.jsonl');

/** One JSON `StepVisit` a line; the last line with an index is that visit as it stands. */
export const runJournalFile = (project: Project, runId: string) => join(runFolder(project, runId), 'steps.jsonl');

/** One JSON `ItemNote` a line. */
export const runItemsFile = (project: Project, runId: string) => join(runFolder(project, runId), 'items.jsonl');

/** The `RunStart`, as JSON. */
export const runStartFile = (project: Project, runId: string) => join(runFolder(project, runId), 'start.json');

/** The `Graph` of the run's plan, as JSON. */
export const runGraphFile = (project: Project, runId: string) => join(runFolder(project, runId), 'graph.json');
