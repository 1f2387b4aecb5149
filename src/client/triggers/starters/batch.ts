import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { recordsOf } from '../../../plan/keepers/definition-transitions.ts';
import { type CatalogEntry, listDefinitions } from '../../../project/catalog/catalog.ts';
import type { Project } from '../../../project/folder/project.ts';
import { handOverLaunch } from '../../../project/supervisor/launch-context.ts';
import { readDefinitionState } from '../../../project/temporal/definition-state.ts';
import { readRunMemo } from '../../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../../project/temporal/temporal.ts';
import { PawlError } from '../../../protocol/errors.ts';
import { BATCH_TYPE, datedRunId } from '../../../protocol/names.ts';
import { rehearsalOf } from '../../../protocol/run.ts';
import type { BatchInput, BatchItem, BatchState } from '../../../protocol/starters.ts';
import { SKIPPED_WHEN, skippedAs } from '../../../protocol/starters.ts';
import { isMap } from '../../../protocol/value.ts';
import { fileForWorker, lookUpDefinition } from '../../definitions/definitions.ts';
import { inBatches } from '../../in-batches.ts';
import { findRun } from '../../runs/find-run.ts';
import { launchOf, refusalOf } from '../../runs/start-run.ts';
import type { Session } from '../../session.ts';
import { keptRunningBy } from '../triggers.ts';
import { starterAt, startStarter } from './starter.ts';
import type { Batch, BatchOptions, DailyWorkflow, DueOptions } from './types.ts';

type Candidate = BatchItem & { skipped?: string };

export async function orchestrate(session: Session, workflows: string[], options: BatchOptions): Promise<Batch> {
  const { project } = session;
  const missing: string[] = [];
  const queues = new Map<string | null, Candidate[]>();
  for (const name of workflows) {
    const entry = lookUpDefinition(project, name);
    if (entry instanceof PawlError) missing.push(name);
    else {
      const candidate = candidateFor(project, entry);
      queues.set(candidate.platform, [...(queues.get(candidate.platform) ?? []), candidate]);
    }
  }
  return { missing, ...(await startBatch(session, [...queues.values()], options)) };
}

export async function runDue(session: Session, options: DueOptions & BatchOptions): Promise<Batch> {
  const daily = await listDaily(session, options);
  const queue = await session.look((temporal) =>
    inBatches(daily, async (each) => ({ ...each, runId: await dueRunId(temporal, each.id), input: { due: true } })),
  );
  return { missing: [], ...(await startBatch(session, [queue], options)) };
}

/** A due run's id holds the date, so two calls of `run-due` start it once. After a refused start, a number is added. */
async function dueRunId(temporal: Temporal | undefined, id: string, attempt = 1): Promise<string> {
  const runId = `${id}/due-${new Date().toISOString().slice(0, 10)}${attempt > 1 ? `-${attempt}` : ''}`;
  const earlier = temporal && (await findRun(temporal, runId));
  return earlier && (await refusalOf(temporal, earlier)) ? dueRunId(temporal, id, attempt + 1) : runId;
}

function candidateFor(project: Project, entry: CatalogEntry): Candidate {
  const { id, platform = null, definition } = entry;
  const input = { file: fileForWorker(project, entry) };
  const executor = entry.traits.hasExecutor && isMap(definition) ? definition.executor : undefined;
  const script = typeof executor === 'string' ? resolve(project.root, 'workflows', executor) : undefined;
  const skipped = script && !existsSync(script) ? `executor not found: ${script}` : undefined;
  return { id, platform, runId: datedRunId(id, randomUUID()), input, skipped };
}

async function startBatch(session: Session, all: Candidate[][], options: BatchOptions) {
  const results = all
    .flat()
    .flatMap(({ id, platform, skipped }) => (skipped ? [{ id, platform, ...skippedAs(skipped) }] : []));
  const queues = all.map((queue) => queue.filter(({ skipped }) => !skipped));
  const input: BatchInput = { queues, state: { running: [], results } };
  if (queues.flat().length === 0) return endedWith(input.state);

  const workflowId = `${BATCH_TYPE}/${randomUUID()}`;
  await session.use(async (temporal) => {
    for (const { runId } of queues.flat()) await handOverLaunch(session.project, runId, launchOf(options));
    // The id is new, so a batch that is open already is this one, from the session's first try.
    await startStarter(temporal, BATCH_TYPE, workflowId, input);
  });
  return starterAt<BatchState>(session, workflowId);
}

/** With nothing to run, no server is needed. */
function endedWith(state: BatchState): Omit<Batch, 'missing'> {
  return {
    async *watch() {
      yield state;
    },
    async stop() {},
  };
}

export function listDaily(session: Session, { platform: only }: DueOptions): Promise<DailyWorkflow[]> {
  const daily = listDefinitions(session.project).filter(
    ({ schedule, platform }) => schedule === 'daily' && (only === undefined || platform === only),
  );
  return session.look((temporal) =>
    inBatches(daily, async ({ id, platform = null }) => {
      const skipped = temporal && (await reasonToSkip(temporal, id));
      return { id, platform, ...(skipped && { skipped }) };
    }),
  );
}

/** A run belongs to the UTC day on which it began, however long it then waited. Dry and practice runs do not count. */
async function reasonToSkip(temporal: Temporal, id: string): Promise<string | undefined> {
  const memo = await readDefinitionState(temporal, id);
  const { stopped, running } = memo;
  if (stopped) return SKIPPED_WHEN.stopped;
  const waitOnlyInItems = await inBatches(running, async ({ runId }) => {
    const run = await findRun(temporal, runId);
    return run !== undefined && readRunMemo(run).waitingItems !== undefined;
  });
  if (waitOnlyInItems.includes(false) || (await keptRunningBy(temporal, id)).length > 0) return SKIPPED_WHEN.busy;
  const today = new Date().toISOString().slice(0, 10);
  const ran = [...recordsOf(memo), ...running].some((run) => !rehearsalOf(run) && run.startedAt.startsWith(today));
  return ran ? 'already ran today' : undefined;
}
