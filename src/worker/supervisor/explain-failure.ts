import { fullDisk } from '../../project/folder/disk-space.ts';
import type { Project } from '../../project/folder/project.ts';
import { databaseFile } from '../../project/folder/state-paths.ts';

export function explainServerFailure(project: Project, program: string, output: string): string {
  const full = fullDisk(project);
  if (full) return full;
  if (/not a database|disk image is malformed/.test(output)) {
    return `its database ${databaseFile(project)} is corrupt. Restore it from a backup, or move it away to start afresh, which forgets all runs and the ledger.`;
  }
  return `${program} says "${tellingLine(output)}". Check that it is a working copy of Temporal's CLI, or name another in PAWL_TEMPORAL_BIN.`;
}

export function explainWorkerFailure(project: Project, output: string): string {
  return fullDisk(project) ?? `${tellingLine(output).replace(/\.$/, '')}.`;
}

/** The last line that reports an error, since stack traces and usage texts follow the cause. */
function tellingLine(output: string): string {
  const lines = output.split('\n');
  return (lines.findLast((line) => /^(\w*error|panic|fatal)\b/i.test(line)) ?? lines.at(-1) ?? '').slice(0, 500);
}
