import { count } from '../../../protocol/clip.ts';
import type { EventKind } from '../../../protocol/events.ts';
import type { ListenerStatus, WorkflowStatus } from '../../types.ts';

/** A workflow's applied `on` and its queue in sentences, for `pawl status`. */
export function listenerLines({ webhook, files, queue }: Pick<WorkflowStatus, EventKind | 'queue'>): string[] {
  return [
    webhook && lineOn(`Each request to ${webhook.url ?? 'its webhook'}`, webhook),
    files && lineOn(`Each of the ${files.when},`, files),
    queue && `It has ${count(queue.length, 'event')} queued, first ${queue.next}.`,
  ].filter((line) => line !== undefined);
}

const lineOn = (subject: string, { paused, problem }: ListenerStatus) =>
  `${subject} starts a run${paused ? ', but that is paused' : ''}.${problem ? ` ${problem}` : ''}`;
