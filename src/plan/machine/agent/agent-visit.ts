import type { AgentRequest } from '../../../protocol/agent.ts';
import type { Usage } from '../../../protocol/run.ts';
import type { CallOutcome, PlannedCall } from '../../agent-turn.ts';
import type { Frame } from '../state.ts';

/** What a later attempt needs to go on with a loop. The conversation is not here, but behind `checkpoint`. */
export interface LoopProgress {
  checkpoint?: string;
  /** The calls of the latest turn that have no result yet, in order. */
  calls: PlannedCall[];
  /** The label of the first of them, while it is under way and may have an effect. */
  acting?: string;
  results: CallOutcome[];
  /** How often each label was used. */
  labels: Record<string, number>;
  /** The conversation of each sub-agent that the model gave a name. */
  workers: Record<string, string>;
}

/** Where a built-in loop stands. */
export interface AgentVisit extends LoopProgress {
  id: string;
  /** Stands for its prompt. */
  task: string;
  request: Partial<AgentRequest>;
  /** The turn or the call that is under way, as the log and the journal see it. It is on no stack. */
  part?: Frame;
  /** When the first of `calls` began. */
  since: number;
  usage: Usage;
  /** It has begun a call that does more than read. */
  acted?: true;
  /** The digests of the calls that were cut off, until the model has had a look. */
  unchecked?: string[];
  /** It goes on from an earlier attempt, and has yet to take a turn. */
  resumed?: true;
  /** While sub-agents run, for the first `count` of `calls`. */
  delegation?: { count: number; started: number };
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, usd: 0 };

/** Such as `turn-3` or `read-1`. */
export function nextLabel({ labels }: AgentVisit, name: string): string {
  const key = `${name}-`;
  labels[key] = (labels[key] ?? 0) + 1;
  return key + labels[key];
}
