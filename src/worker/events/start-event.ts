import { createHash } from 'node:crypto';
import { soundPlan } from '../../project/catalog/sound-plan.ts';
import type { Project } from '../../project/folder/project.ts';
import { readDefinitionMemo } from '../../project/temporal/definition-state.ts';
import { eventKeyRef, readQueue } from '../../project/temporal/events.ts';
import { startIfNew } from '../../project/temporal/keepers.ts';
import { readKey } from '../../project/temporal/ledger.ts';
import { readListeners } from '../../project/temporal/listeners.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { EVENT_LIMITS, findListener, type RunEvent } from '../../protocol/events.ts';
import { RUN_QUEUE, WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names.ts';
import type { RunInput } from '../../protocol/run.ts';
import type { Value } from '../../protocol/value.ts';

export interface EventHost {
  project: Project;
  temporal: Temporal;
}

interface Arrival {
  id: string;
  /** The same for every repeat of the event. */
  runId: string;
  event: RunEvent;
  input: Value;
}

export type Started = { runId: string; joined?: true } | { refused: string };

const MOST_NAME_CHARS = 80;

/** Text from outside as a part of a run's id, in which no two texts look alike and none looks like a retry or a slot. */
export function idPartOf(text: string): string {
  if (/^[\w.-]+$/.test(text) && text.length <= MOST_NAME_CHARS) return text;
  const digest = createHash('sha256').update(text).digest('hex').slice(0, 24);
  return `${text.replace(/[^\w.-]+/g, '_').slice(0, MOST_NAME_CHARS / 2)}=${digest}`;
}

/** Gives an event its one run. Unless it is refused, that run is durable once this resolves, and will begin. */
export async function startEvent({ project, temporal }: EventHost, arrival: Arrival): Promise<Started> {
  const { id, event, input } = arrival;
  const [entry, listeners, { stopped }, queue] = await Promise.all([
    event.key === undefined ? undefined : readKey(temporal, eventKeyRef(id, event.key)),
    readListeners(temporal),
    readDefinitionMemo(temporal, id),
    readQueue(temporal, id),
  ]);
  // An event whose key was forgotten gets another run, although Temporal may still have its last.
  const runId = entry?.generation ? `${arrival.runId}~${entry.generation + 1}` : arrival.runId;
  if (entry && entry.state !== 'free') return { runId, joined: true };

  const listener = findListener(listeners, { kind: event.kind, id });
  if (!listener || listener.paused) return { refused: 'The workflow is paused.' };
  if (stopped) return { refused: 'The workflow is stopped.' };
  // A file can wait where it is. A webhook may never be sent again, so its run waits in the queue.
  if (event.file && !soundPlan(project, id)) return { refused: "The workflow's definition is broken or gone." };
  if (queue.length >= EVENT_LIMITS.queued) return { refused: "The workflow's queue is full." };

  const isNew = await startIfNew(temporal.client, id, {
    workflowId: runId,
    taskQueue: RUN_QUEUE,
    args: [{ input, event } satisfies RunInput],
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
  });
  return isNew ? { runId } : { runId, joined: true };
}
