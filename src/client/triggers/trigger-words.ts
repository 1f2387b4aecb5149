import { count } from '../../protocol/clip.ts';
import type { WorkflowStatus } from '../types.ts';

/** How `list` and `status` name a trigger. Every command loads these words, so they lie apart from `TRIGGERS`. */
interface TriggerWords {
  /** For the SCHEDULE column, which shows the last of a workflow's labels. */
  label(status: WorkflowStatus): string | false;
  /** A sentence for `pawl status ID`. */
  line?(status: WorkflowStatus): string | false;
}

const WORDS = {
  schedule: {
    label: ({ schedule }) => !!schedule && (typeof schedule === 'string' ? schedule : JSON.stringify(schedule)),
  },
  webhook: {
    label: ({ webhook }) => !!webhook && `on webhook${webhook.paused ? ', paused' : ''}`,
  },
  files: {
    label: ({ files, webhook }) => !!files && `on ${webhook ? 'webhook, ' : ''}files${files.paused ? ', paused' : ''}`,
  },
  daemon: {
    label: ({ daemon }) => !!daemon && 'daemon',
    line: ({ daemon }) => !!daemon && `A daemon runs it, and has done ${count(daemon.cycles, 'cycle')}.`,
  },
} satisfies Record<string, TriggerWords>;

export type TriggerKind = keyof typeof WORDS;

export const TRIGGER_WORDS: TriggerWords[] = Object.values(WORDS);
