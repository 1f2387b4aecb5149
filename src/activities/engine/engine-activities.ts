import { Context } from '@temporalio/activity';
import { isHeld } from '../../plan/keepers/key-transitions.ts';
import { readOwnStates, writeStateFile } from '../../project/folder/state-file.ts';
import { passLaunchOn } from '../../project/supervisor/launch-context.ts';
import {
  changeDefinition,
  changeDefinitionTogether,
  listDefinitionIds,
  readDefinitionState,
} from '../../project/temporal/definition-state.ts';
import { changeQueue } from '../../project/temporal/events.ts';
import { changeLease } from '../../project/temporal/leases.ts';
import { readKey } from '../../project/temporal/ledger.ts';
import { describeRun } from '../../project/temporal/run-outcome.ts';
import { noticeSilence } from '../../project/temporal/silence.ts';
import { INLINE_LIMIT_BYTES, storeValue } from '../../project/temporal/stored-values.ts';
import { lostValueIn } from '../../project/temporal/values/shelf.ts';
import type { EngineActivities, WatchActivities } from '../../protocol/activity-types.ts';
import type { Finish } from '../../protocol/definition.ts';
import { messageOf } from '../../protocol/errors.ts';
import { isSlotRunId } from '../../protocol/names.ts';
import type { RunRef } from '../../protocol/run-ref.ts';
import { withHeartbeat } from '../heartbeat.ts';
import type { Host } from '../host.ts';
import { Locks } from '../locks.ts';
import { beginOrQueue, beginWhenFree, noteEvent } from './begin-event.ts';
import { examineRun } from './closed-run.ts';
import { tellOfEnd } from './end-notice.ts';
import { forgetQuietRun } from './quiet-runs.ts';

const files = new Locks();

export function engineActivities(host: Host): EngineActivities {
  const { temporal } = host;
  return {
    begin: (request) => withHeartbeat(() => beginOrQueue(host, request)),
    beginWhenFree: (request) => withHeartbeat(() => beginWhenFree(host, request)),
    dropEvent: (request) => withHeartbeat(() => noteEvent(host, request)),
    changeQueue: (id, change) => withHeartbeat(() => changeQueue(temporal, id, change)),
    finish: (id, change) => withHeartbeat(() => finish(host, id, change)),
    changeDefinition: (id, change) => withHeartbeat(async () => void (await changeDefinition(temporal, id, change))),
    noticeClosedRuns: (id) => withHeartbeat(async () => void (await readDefinitionState(temporal, id))),
    examineRun: (id, run) => withHeartbeat(async () => void (await examineRun(temporal, id, run))),
    passLaunchOn: (from, runId) => withHeartbeat(() => passLaunchOn(host.project, from, runId)),
    mirrorState: (id) => withHeartbeat(() => files.hold('state.json', () => mirrorState(host, id))),
    changeLease: (profile, change) => withHeartbeat(() => changeLease(temporal, profile, change)),
  };
}

export function watchActivities(host: Host): WatchActivities {
  return { awaitClose: (run) => withHeartbeat(() => awaitClose(host, run)) };
}

/** Records a run's end, and lets the definition forget the keys that are no longer in doubt. */
async function finish(host: Host, id: string, change: Finish): Promise<void> {
  const { temporal } = host;
  const { memo } = await changeDefinitionTogether(temporal, id, await withOutputStored(host, change));
  await tellOfEnd(host, change, memo);
  const tags = { workflow: id, status: change.record.status };
  Context.current().metricMeter.createCounter('pawl_runs', undefined, 'Runs that have ended').add(1, tags);
  const unlessLost = (error: unknown) => (lostValueIn(error) ? [] : Promise.reject(error));
  const entries = await Promise.all(memo.unsettled.map((ref) => readKey(temporal, ref).catch(unlessLost)));
  const keys = entries
    .flat()
    .filter((entry) => entry.state !== 'unknown' && !isHeld(entry))
    .map(({ ref }) => ref);
  if (keys.length > 0) await changeDefinition(temporal, id, { kind: 'settled', keys });
  if (!isSlotRunId(change.run.runId)) return;
  const isQuiet = memo.quiet?.last.run.chain === change.run.chain;
  // Neither is worth holding up the run's end: a server may forbid deleting, and the next slot looks again.
  await Promise.all([
    isQuiet && memo.quiet && forgetQuietRun(host, memo.quiet),
    noticeSilence(host.project, temporal, id),
  ]).catch((error: unknown) => console.error(`Cannot tidy up after ${change.run.runId}: ${messageOf(error)}`));
}

async function withOutputStored({ project }: Host, change: Finish): Promise<Finish> {
  const { record } = change;
  if (JSON.stringify(record.output).length <= INLINE_LIMIT_BYTES) return change;
  const storedOutput = await storeValue(project, record.output);
  return { ...change, record: { ...record, output: null, outputOmitted: true }, storedOutput };
}

async function mirrorState({ project, temporal }: Host, id: string): Promise<void> {
  const kept = readOwnStates(project);
  const ids = new Set([id, ...(kept ? [] : await listDefinitionIds(temporal))]);
  const states = await Promise.all([...ids].map(async (id) => [id, await readDefinitionState(temporal, id)] as const));
  // Executors read the state file to learn of a stop. If it cannot be written, a stop still ends them, only later.
  await writeStateFile(project, Object.fromEntries(states), kept).catch((error: unknown) =>
    console.error(`Cannot write workflows/state.json: ${messageOf(error)}`),
  );
}

/** Waits for a run to close by a long poll, which notices at once and adds nothing to any history. */
async function awaitClose({ temporal }: Host, run: RunRef): Promise<void> {
  const { cancellationSignal, cancelled, sleep } = Context.current();
  const { client } = temporal;
  while ((await describeRun(temporal, run))?.status.name === 'RUNNING') {
    const closed = client.withAbortSignal(cancellationSignal, () => client.workflow.getHandle(run.runId).result());
    await Promise.race([closed.catch(() => sleep(50)), cancelled]);
  }
}
