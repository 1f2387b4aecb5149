import type { AgentRequest, AgentResult } from '../../../protocol/agent.ts';
import type { Value } from '../../../protocol/value.ts';
import { showEnvMarks } from '../../env-refs.ts';
import type { Reply } from '../effects.ts';
import { inboxItem } from '../inbox.ts';
import type { Move } from '../state.ts';
import { log, nextId, type Visit } from '../threads.ts';
import { leaveOut } from '../waits.ts';
import { NO_USAGE } from './agent-activity.ts';

/** Whoever runs the workflow is the agent, and keeps the conversation in mind. */
export function askHost(visit: Visit, { prompt, system, schema, details }: AgentRequest): Move {
  const { plan, state } = visit.machine;
  const text = String(showEnvMarks([system, prompt].filter(Boolean).join('\n\n'), plan.env));
  if (state.facts.dryRun) return leaveOut(visit, `would ask: ${text}`);
  return {
    wait: { kind: 'person', item: inboxItem(visit, nextId(visit.thread), { kind: 'ask', text, schema, details }) },
  };
}

export function hostAnswered(visit: Visit, reply: Reply): Move {
  if (reply.kind !== 'person' || reply.answer.kind !== 'answer') {
    log(visit, 'skipped', 'rejected');
    return { exit: { kind: 'rejected', message: `Step "${visit.frame.path}" was rejected.`, forGood: true } };
  }
  const { value } = reply.answer;
  log(visit, 'finished', 'answered');
  return {
    value: {
      text: typeof value === 'string' ? value : JSON.stringify(value),
      json: value,
      usage: { ...NO_USAGE },
      conversation: 'host',
      complete: true,
      stoppedBy: 'no_tool',
      turns: 1,
      toolCalls: 0,
    } satisfies AgentResult & Value,
  };
}
