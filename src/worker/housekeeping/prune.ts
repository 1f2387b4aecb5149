import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pruneSessionTotals } from '../../activities/claude/session-totals.ts';
import { pruneAppends } from '../../activities/files/append-journal.ts';
import type { Project } from '../../project/folder/project.ts';
import { runFolder, runsFolder } from '../../project/folder/run-files.ts';
import { deleteKey, readKey, storedKeys } from '../../project/temporal/ledger.ts';
import { readRunMemo } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { enrolIn } from '../../project/temporal/values/folder-shelf.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import { KEY_TYPE } from '../../protocol/names.ts';
import { runIdInKey } from '../../protocol/run-ref.ts';
import { pruneValues } from './prune-values.ts';

export const DAY_MS = 86_400_000;
const CLAUDE_KEEPS_SESSIONS_MS = 30 * DAY_MS;

/** How many of each kind were removed. */
export type Pruned = Record<'runs' | 'keys' | 'appends' | 'values', number>;

/**
 * Temporal forgets a run once its namespace's retention has passed; this removes what the run leaves behind. Nothing
 * younger than the retention is touched, which also covers the moment by which Temporal's lists lag. Only values go
 * after a day, since a quiet run is forgotten at once, and may have read a large page.
 */
export async function prune(project: Project, temporal: Temporal, now = Date.now()): Promise<Pruned> {
  const { id, retentionMs } = await describeNamespace(temporal);
  const others = await enrolStateFolder(project, id);
  if (others.length > 0) {
    console.error(`Nothing is pruned, as ${project.stateDir} has served other namespaces too: ${others.join(', ')}.`);
    return { runs: 0, keys: 0, appends: 0, values: 0 };
  }
  const before = now - Math.max(retentionMs, DAY_MS);
  const runIds = new Set<string>();
  const retried = new Set<string | undefined>();
  for await (const run of temporal.client.workflow.list({ query: `WorkflowType != '${KEY_TYPE}'`, pageSize: 1000 })) {
    runIds.add(run.workflowId);
    retried.add(readRunMemo(run).origin);
  }
  const isOver = (runKey: string) => {
    const runId = runIdInKey(runKey);
    return runId !== undefined && !runIds.has(runId) && !retried.has(runKey);
  };
  const isFinished = async (item: KeyRef, generation: number) => {
    const entry = await readKey(temporal, item);
    return entry.state === 'done' || entry.state === 'rejected' || entry.generation > generation;
  };

  pruneSessionTotals(project, Math.min(before, now - CLAUDE_KEEPS_SESSIONS_MS));
  return {
    runs: pruneRunFolders(project, runIds, before),
    keys: await pruneKeys(temporal, isOver, before),
    appends: await pruneAppends(project, before, (visit) => {
      const [owner, generation]: [string, string] | [KeyRef, number] = JSON.parse(visit);
      return typeof owner === 'string' ? isOver(owner) : isFinished(owner, Number(generation));
    }),
    values: await pruneValues(project, temporal, id, now - DAY_MS),
  };
}

export async function describeNamespace({ client, namespace }: Temporal) {
  const { namespaceInfo, config } = await client.workflowService.describeNamespace({ namespace });
  const retentionMs = Number(config?.workflowExecutionRetentionTtl?.seconds ?? 0) * 1000;
  return { id: namespaceInfo?.id || namespace, retentionMs };
}

/** Yields the entries of the other namespaces whose runs have files here. This one would take those runs for forgotten. */
export async function enrolStateFolder(project: Project, namespaceId: string): Promise<string[]> {
  const folder = join(project.stateDir, 'namespaces');
  return (await enrolIn(folder, namespaceId)).filter((id) => id !== namespaceId).map((id) => join(folder, id));
}

function pruneRunFolders(project: Project, runIds: Set<string>, before: number): number {
  const root = runsFolder(project);
  const kept = new Set([...runIds].map((runId) => runFolder(project, runId)));
  const litter = (existsSync(root) ? readdirSync(root) : [])
    .map((name) => join(root, name))
    .filter((folder) => !kept.has(folder) && (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? before) < before);
  for (const folder of litter) rmSync(folder, { recursive: true, force: true });
  return litter.length;
}

/** The `once` keys that belong to one run and its retries. One that is unknown waits for a person. */
async function pruneKeys(temporal: Temporal, isOver: (runKey: string) => boolean, before: number): Promise<number> {
  let count = 0;
  for (const { ref, under, at } of (await storedKeys(temporal)).values()) {
    if (ref.path === undefined || under !== undefined || at >= before || !isOver(ref.key)) continue;
    if ((await readKey(temporal, ref)).state === 'unknown') continue;
    await deleteKey(temporal, ref);
    count++;
  }
  return count;
}
