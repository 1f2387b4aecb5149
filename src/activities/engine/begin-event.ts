import { resolve } from 'node:path';
import { ApplicationFailure } from '@temporalio/activity';
import { isOpenRun } from '../../plan/keepers/definition-transitions.ts';
import { freeKey, holdOf } from '../../plan/keepers/key-transitions.ts';
import { soundPlan } from '../../project/catalog/sound-plan.ts';
import { digestFile } from '../../project/system/digest-file.ts';
import { readDefinitionMemo } from '../../project/temporal/definition-state.ts';
import { eventKeyRef, readQueue } from '../../project/temporal/events.ts';
import { changeKey, createKey, readKey } from '../../project/temporal/ledger.ts';
import type { Beginning, BeginRequest, Queued } from '../../protocol/activity-types.ts';
import type { RunEvent } from '../../protocol/events.ts';
import type { KeyEntry } from '../../protocol/ledger.ts';
import type { Refusal } from '../../protocol/run.ts';
import type { Host } from '../host.ts';
import { appendToRunLog } from '../run-log.ts';
import { withoutStack } from '../without-stack.ts';
import { foreseeRefusal } from './admit.ts';
import { begin, eventOf, refuse } from './begin.ts';

/** Only a person can end the other waits, so they are looked at less often than a full `concurrency`. */
const LOOK_AGAIN_AFTER = '3s';

const BROKEN: Refusal = { code: 'refused', message: 'Its definition is broken or gone.' };
const BEHIND: Refusal = { code: 'busy', message: 'Earlier events are ahead of it.' };

/** The sender of an event has been told that it will run. So what would refuse any other run only queues this one. */
export async function beginOrQueue(host: Host, request: BeginRequest): Promise<Beginning | Queued> {
  const event = eventOf(request);
  if (!event) return begin(host, request);
  const outcome = await tryToBegin(host, request, event, false);
  if (!('obstacle' in outcome)) return outcome;
  const text = `queued: ${outcome.obstacle.message}`;
  appendToRunLog(host.project, request.run.runId, [{ time: new Date().toISOString(), event: 'waiting', text }]);
  return { queued: true };
}

/** Fails until the run at the front of its queue can begin. Temporal's retries add nothing to a history. */
export async function beginWhenFree(host: Host, request: BeginRequest): Promise<Beginning> {
  const event = eventOf(request);
  const outcome = event ? await tryToBegin(host, request, event, true) : await begin(host, request);
  if (!('obstacle' in outcome)) return outcome;
  const { code, message } = outcome.obstacle;
  const nextRetryDelay = code === 'busy' ? undefined : LOOK_AGAIN_AFTER;
  throw withoutStack(ApplicationFailure.create({ message, type: 'Queued', category: 'BENIGN', nextRetryDelay }));
}

async function tryToBegin(
  host: Host,
  request: BeginRequest,
  event: RunEvent,
  hasTurn: boolean,
): Promise<Beginning | { obstacle: Refusal }> {
  const { project, temporal } = host;
  const { id, run } = request;
  const ref = event.key === undefined ? undefined : eventKeyRef(id, event.key);
  const [entry, queue, memo] = await Promise.all([
    ref && readKey(temporal, ref),
    readQueue(temporal, id),
    readDefinitionMemo(temporal, id),
  ]);
  // An attempt that was cut off may have taken a place already, which the runs in the queue would wait for.
  if (!isOpenRun(memo, run)) {
    if (entry && entry.state !== 'free' && holdOf(entry)?.owner.chain !== run.chain) {
      return refuse('The ledger shows that this event has had its run, as in another copy of the project.');
    }
    if (!hasTurn && queue.length > 0) return { obstacle: BEHIND };
    const plan = soundPlan(project, id);
    const obstacle = plan ? hasTurn && (await foreseeRefusal(temporal, { id, run, plan })) : BROKEN;
    if (obstacle) return { obstacle };
    if (ref && (await hasChanged(host, event))) {
      // Should the old content come back, it is a new event with a new run id.
      await changeKey(temporal, ref, { kind: 'forget' });
      return refuse('The file changed before this run could begin. What it holds now has a run of its own.');
    }
  }
  const beginning = await begin(host, request);
  if ('refused' in beginning) return { obstacle: beginning.refused };
  await noteEvent(host, request);
  return beginning;
}

async function hasChanged({ project }: Host, { file }: RunEvent): Promise<boolean> {
  if (!file) return false;
  // A file that cannot be read fails its run, where a person sees it.
  return (await digestFile(resolve(project.root, file.path)).catch(() => file.digest)) !== file.digest;
}

/** Notes in the ledger that the run's event needs no other run. */
export async function noteEvent({ temporal }: Host, request: BeginRequest): Promise<void> {
  const key = eventOf(request)?.key;
  if (key === undefined) return;
  const { runId, chain } = request.run;
  const ref = eventKeyRef(request.id, key);
  const hold = { owner: { runId, chain }, token: chain, step: 'on', isExact: true } as const;
  const entry: KeyEntry = { ...freeKey(ref), state: 'done', receipt: null, hold, at: Date.now() };
  if (await createKey(temporal, entry)) return;
  const { generation } = await readKey(temporal, ref);
  await changeKey(temporal, ref, { kind: 'import', entry: { ...entry, generation } });
}
