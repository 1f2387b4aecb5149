import { ApplicationFailure, Context } from '@temporalio/activity';
import { holdOf, isHeld } from '../../plan/keepers/key-transitions.ts';
import { readOwnStates, writeStateFile } from '../../project/folder/state-file.ts';
import { passLaunchOn } from '../../project/supervisor/launch-context.ts';
import { changeDefinition, listDefinitionIds, readDefinitionState } from '../../project/temporal/definition-state.ts';
import { changeLease } from '../../project/temporal/leases.ts';
import { changeKey, readKey, reserveSlot } from '../../project/temporal/ledger.ts';
import { isRunOpen } from '../../project/temporal/run-outcome.ts';
import { INLINE_LIMIT_BYTES, storeValue } from '../../project/temporal/stored-values.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { lostValueIn } from '../../project/temporal/values/shelf.ts';
import type { EngineActivities, LedgerActivities, WatchActivities } from '../../protocol/activity-types.ts';
import type { Finish } from '../../protocol/definition.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { KeyChange, KeyEntry } from '../../protocol/ledger.ts';
import type { RunRef } from '../../protocol/run-ref.ts';
import { withHeartbeat } from '../heartbeat.ts';
import type { Host } from '../host.ts';
import { Locks } from '../locks.ts';
import { begin } from './begin.ts';
import { examineRun, recordLeftBehind } from './closed-run.ts';

const files = new Locks();

export function engineActivities(host: Host): EngineActivities {
  const { temporal } = host;
  return {
    begin: (request) => withHeartbeat(() => begin(host, request)),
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
  const { memo } = await changeDefinition(temporal, id, await withOutputStored(host, change));
  const tags = { workflow: id, status: change.record.status };
  Context.current().metricMeter.createCounter('pawl_runs', undefined, 'Runs that have ended').add(1, tags);
  const unlessLost = (error: unknown) => (lostValueIn(error) ? [] : Promise.reject(error));
  const entries = await Promise.all(memo.unsettled.map((ref) => readKey(temporal, ref).catch(unlessLost)));
  const keys = entries
    .flat()
    .filter((entry) => entry.state !== 'unknown' && !isHeld(entry))
    .map(({ ref }) => ref);
  if (keys.length > 0) await changeDefinition(temporal, id, { kind: 'settled', keys });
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
  while (await isRunOpen(temporal, run)) {
    const closed = client.withAbortSignal(cancellationSignal, () => client.workflow.getHandle(run.runId).result());
    await Promise.race([closed.catch(() => sleep(50)), cancelled]);
  }
}

const SUSPICIOUS_MS = 3000;

export function ledgerActivities({ temporal }: Host): LedgerActivities {
  const peek = async (ref: KeyRef) => (await roundedEntry(temporal, ref)) ?? readKey(temporal, ref);
  const apply = async (ref: KeyRef, change: KeyChange) =>
    (change.kind === 'claim' && (await roundedEntry(temporal, ref))) || changeUnlessLost(temporal, ref, change);
  return {
    changeKey: (ref, change) => apply(ref, change).catch(giveUpIfLost),
    peekKeys: (refs) => Promise.all(refs.map(peek)).catch(giveUpIfLost),
    reserveSlot: (request) => reserveSlot(temporal, request),
  };
}

/** Changes a key. One whose stored receipt is lost never answers, so a slow key is also read, to learn the cause. */
function changeUnlessLost(temporal: Temporal, ref: KeyRef, change: KeyChange): Promise<KeyEntry> {
  return new Promise((resolve, reject) => {
    const look = () => readKey(temporal, ref).catch((error: unknown) => lostValueIn(error) && reject(error));
    const timer = setTimeout(look, SUSPICIOUS_MS);
    // Giving up a closed run's claim on an item would lose how far that run had got with it.
    changeKey(temporal, ref, change, (holder) => recordLeftBehind(temporal, holder))
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** A stored value that is lost fails the activity for good. Temporal retries it after any other error. */
function giveUpIfLost(error: unknown): never {
  const lost = lostValueIn(error);
  throw lost ? ApplicationFailure.nonRetryable(lost.message) : error;
}

/**
 * Release 0.1.0 rounded whole numbers beyond 2^53, so it stored the key of 1234567890123456789 as 1234567890123456800.
 * Yields such an entry, if the ledger has never seen the exact key. It answers in that key's place.
 */
async function roundedEntry(temporal: Temporal, ref: KeyRef): Promise<KeyEntry | undefined> {
  const key = ref.key.replace(/\d{16,}/g, (digits) => String(Number(digits)));
  if (key === ref.key) return undefined;
  const entry = await readKey(temporal, { ...ref, key });
  if (entry.state === 'free' || holdOf(entry)?.isExact) return undefined;
  return (await readKey(temporal, ref)).at === 0 ? entry : undefined;
}
