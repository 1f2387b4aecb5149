import type { AgentRequest, UsageLimit } from '../../../protocol/agent.ts';
import { isMap } from '../../../protocol/value.ts';
import type { AgentNode } from '../../plan.ts';
import type { StepOutcome } from '../../step-outcome.ts';
import { type ActivityRules, account, act, afterFailure, dryRun, finished, withinBudget } from '../activity-step.ts';
import type { Move } from '../state.ts';
import type { Visit } from '../threads.ts';
import { endIfItemHeld, lookUpCutOff } from '../unknown-effects.ts';
import { asValue, UNLIMITED_MS } from './agent-activity.ts';

const rulesOf = ({ repeat = 'never' }: AgentNode): ActivityRules => ({
  activity: 'claude',
  repeat,
  inDryRun: 'skip',
  stopGraceMs: 10_000,
});

export function runClaude(visit: Visit, node: AgentNode, request: AgentRequest): Move {
  if (!withinBudget(visit)) return { exit: { kind: 'budget' } };
  const activity = { input: asValue(request), timeoutMs: UNLIMITED_MS };
  if (visit.machine.state.facts.dryRun) return dryRun(visit, rulesOf(node), activity);
  return lookUpCutOff(visit) ?? endIfItemHeld(visit) ?? act(visit, rulesOf(node), activity);
}

export function claudeReplied(visit: Visit, node: AgentNode, outcome: StepOutcome): Move {
  account(visit, outcome);
  if ('result' in outcome) return finished(visit, outcome.result.value);
  const { message, status, value } = outcome.failure;
  if (!isMap(value) || !value.usageLimit) return afterFailure(visit, rulesOf(node), outcome.failure);
  const resetsAt = typeof value.resetsAt === 'string' ? value.resetsAt : null;
  const resetsInMs = resetsAt === null ? null : Math.max(0, Date.parse(resetsAt) - visit.machine.state.now);
  const details = { usageLimit: true, resetsAt, resetsInMs } satisfies UsageLimit;
  return { exit: { kind: 'error', message, status, permanent: true, details } };
}
