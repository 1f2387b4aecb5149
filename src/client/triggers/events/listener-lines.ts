import { count } from '../../../protocol/clip.ts';
import type { EventKind } from '../../../protocol/events.ts';
import type { ListenerStatus, WorkflowStatus } from '../../types.ts';

/** A workflow's applied `on` in sentences, which `pawl status` and the console share. */
export function listenerLines({ webhook, files }: Pick<WorkflowStatus, EventKind>): string[] {
  return [
    ...(webhook ? [lineOn(`Each request to ${webhook.url ?? 'its webhook'}`, webhook)] : []),
    ...(files ? [lineOn(`Each of the ${files.when},`, files)] : []),
  ];
}

function lineOn(subject: string, { paused, problem, queued, nextQueued }: ListenerStatus): string {
  const sentences = [
    `${subject} starts a run${paused ? ', but that is paused' : ''}.`,
    queued > 0 && `It has ${count(queued, 'event')} queued, first ${nextQueued}.`,
    problem,
  ];
  return sentences.filter(Boolean).join(' ');
}
