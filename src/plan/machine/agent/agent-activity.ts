import type { Usage } from '../../../protocol/usage.ts';
import { addUsage } from '../../../protocol/usage.ts';
import type { Value } from '../../../protocol/value.ts';
import type { StepOutcome } from '../../step-outcome.ts';
import { type ActivityRules, account, act } from '../activity-step.ts';
import type { AgentVisit, Move } from '../state.ts';
import { lineage, type Visit } from '../threads.ts';

/** The timeout of an activity that other limits end: the step's `timeout`, a request's, or silence. */
export const UNLIMITED_MS = 20 * 24 * 3_600_000;

/** The types of requests and turns have optional keys, which `Value` cannot say. */
export const asValue = (plain: object) => plain as Value;

/** Starts a turn or a tool call, under a label of its own within the step's. */
export function startPart(
  visit: Visit,
  agent: AgentVisit,
  name: string,
  work: ActivityRules,
  { input, timeoutMs }: { input: object; timeoutMs: number },
): Move {
  const { node, path } = visit.frame;
  agent.part = { node, path: `${path}.${nextLabel(agent, name)}`, attempt: 1, interruptions: 0 };
  return act(partOf(visit, agent), work, { input: asValue(input), timeoutMs });
}

/** The visit, as the log should name what is under way in it. */
export function partOf(visit: Visit, { part = visit.frame }: AgentVisit): Visit {
  return { ...visit, frame: part };
}

/** What a loop spends counts for the run, and for each loop that it works for. */
export function accountForPart(visit: Visit, outcome: StepOutcome): void {
  account(visit, outcome);
  const { usage } = 'result' in outcome ? outcome.result : outcome.failure;
  for (const { agent } of lineage(visit.machine, visit.thread).flatMap(({ stack }) => stack)) {
    if (agent && usage) agent.usage = addUsage(agent.usage, usage);
  }
}

/** In a request, a key that is null counts as absent. */
export function withoutNulls<T extends object>(settings: T): T {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== null)) as T;
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, usd: 0 };

/** Such as `turn-3` or `read-1`. */
export function nextLabel({ labels }: AgentVisit, name: string): string {
  const key = `${name}-`;
  labels[key] = (labels[key] ?? 0) + 1;
  return key + labels[key];
}
