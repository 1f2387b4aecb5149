import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { recordsOf } from '../../plan/keepers/definition-transitions.ts';
import type { DefinitionMemo, WorkflowState } from '../../protocol/definition.ts';
import { orUndefined } from '../../protocol/errors.ts';
import { rehearsalOf } from '../../protocol/run.ts';
import { statOf } from '../system/stat-of.ts';
import type { Project } from './project.ts';

export function toWorkflowState(memo: DefinitionMemo): WorkflowState {
  const { stopped, running, runCount, history, quiet } = memo;
  const status = stopped ? 'stopped' : running.length > 0 ? 'running' : 'idle';
  // A rehearsal that went well must not hide a real run that did not.
  const lastRun = recordsOf(memo).findLast((record) => !rehearsalOf(record)) ?? history.at(-1) ?? null;
  return { status, lastRun, runCount, ...(quiet && { quietRuns: quiet.count }), history };
}

/** Replaces `workflows/state.json`, which executors poll, with these states over the `kept` ones. Calls take effect in their order. */
export async function writeStateFile(
  project: Project,
  states: Record<string, DefinitionMemo>,
  kept: Record<string, WorkflowState> = {},
): Promise<void> {
  const file = stateFile(project);
  const changed = Object.entries(states).map(([id, memo]) => [id, toPolledState(memo)]);
  const workflows = { ...kept, ...Object.fromEntries(changed) };
  mkdirSync(dirname(file), { recursive: true });
  backUpIfForeign(file);
  await writeFileAtomic(file, `${JSON.stringify({ version: 1, workflows, pawl: checksum(workflows) }, null, 2)}\n`);
}

/** What pawl last wrote; undefined if the file is missing or another program has written it since. */
export function readOwnStates(project: Project): Record<string, WorkflowState> | undefined {
  const content = statOf(stateFile(project))?.isFile() ? readFileSync(stateFile(project)) : undefined;
  return content && isOwn(content) ? JSON.parse(content.toString()).workflows : undefined;
}

const stateFile = (project: Project) => join(project.root, 'workflows', 'state.json');

/** "stopped" is the only word that makes an executor halt, so it also stands for a single run being stopped. */
function toPolledState(memo: DefinitionMemo): WorkflowState {
  return toWorkflowState({ ...memo, stopped: memo.stopped || memo.running.some((run) => run.stopping) });
}

/** Tells pawl's own file from another program's. A flag would not do: LocoAgent keeps unknown keys when it saves. */
const checksum = (workflows: unknown) => createHash('sha256').update(JSON.stringify(workflows)).digest('hex');

function isOwn(content: Buffer): boolean {
  const { workflows, pawl } = orUndefined(() => JSON.parse(content.toString())) ?? {};
  return workflows !== undefined && pawl === checksum(workflows);
}

/** A backup's name does not end in .json, or it would be taken for a definition. */
function backUpIfForeign(file: string): void {
  if (!existsSync(file)) return;
  const content = readFileSync(file);
  if (isOwn(content)) return;
  for (let number = 1; ; number++) {
    const backup = number === 1 ? `${file}.bak` : `${file}.bak${number}`;
    if (!existsSync(backup)) writeFileAtomic.sync(backup, content);
    if (readFileSync(backup).equals(content)) return;
  }
}
