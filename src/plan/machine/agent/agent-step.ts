import { type AgentRequest, BACKENDS } from '../../../protocol/agent.ts';
import type { ValueMap } from '../../../protocol/value.ts';
import { ExpressionError } from '../../expressions/evaluate.ts';
import type { AgentNode } from '../../plan.ts';
import { recall, remember } from '../answers.ts';
import { noteAct } from '../earlier-acts.ts';
import { reuse } from '../reuse.ts';
import type { Event, Move } from '../state.ts';
import type { Visit } from '../threads.ts';
import { afterLookUp } from '../unknown-effects.ts';
import { computeMap } from '../values.ts';
import { asValue, withoutNulls } from './agent-activity.ts';
import { builtinLoop } from './builtin-backend.ts';
import { claudeReplied, runClaude } from './claude-backend.ts';
import { askHost, hostAnswered } from './host-backend.ts';
import { forgetLoop, openLoop } from './unfinished-loops.ts';
import { withWorkflowParameters } from './workflow-tool.ts';

export function agentStep(visit: Visit, node: AgentNode, event: Event): Move {
  const move = decide(visit, node, event);
  const hasActed =
    visit.frame.agent?.acted ?? (event.kind === 'reply' && event.reply.kind === 'step' && !visit.frame.agent);
  if ('value' in move || 'exit' in move) visit.frame.agent = undefined;
  if (!('value' in move) || visit.frame.item) return move;
  if (move.value !== null) remember(visit, null, move.value);
  if (visit.frame.incomplete) return move;
  forgetLoop(visit);
  // This pins its answer, so that a later run of its item does not have the agent act again.
  if (hasActed && node.repeat !== 'after-crash' && visit.machine.plan.version > 1) noteAct(visit);
  return move;
}

function decide(visit: Visit, node: AgentNode, event: Event): Move {
  const { frame, machine } = visit;
  if (frame.agent) return builtinLoop(visit, node, frame.agent, event);
  if (event.kind === 'block-ended') return event.ending;
  if (event.kind === 'reply') {
    const { reply } = event;
    if (reply.kind === 'peek') return afterLookUp(visit, reply.entries);
    return reply.kind === 'step' ? claudeReplied(visit, node, reply.outcome) : hostAnswered(visit, reply);
  }
  const earlier = recall(visit, null);
  if (earlier) return earlier;
  const request = requestOf(visit, node);
  const isBuiltIn = request.backend !== 'host' && request.backend !== 'claude';
  const agent = isBuiltIn ? openLoop(visit, withWorkflowParameters(machine.plan, request)) : undefined;
  frame.input = asValue(request);
  // A loop that goes on need not be held back for a call that was cut off: the model is told of that.
  const reused = agent?.resumed ? undefined : reuse(visit, frame.input);
  if (reused) return reused;
  if (!agent) return request.backend === 'host' ? askHost(visit, request) : runClaude(visit, node, request);
  frame.agent = agent;
  return builtinLoop(visit, node, agent, event);
}

/** Checks only what the machine needs to choose a back end. The activities check the rest. */
function requestOf(visit: Visit, node: AgentNode): AgentRequest {
  const given = withoutNulls(computeMap(visit, node.input, 'agent'));
  const request: ValueMap = { ...visit.machine.state.facts.agent, ...given };
  const { prompt, backend = 'builtin' } = request;
  if (typeof prompt !== 'string') {
    throw new ExpressionError(`"prompt" must be text, but it is ${JSON.stringify(prompt ?? null).slice(0, 80)}.`);
  }
  if (!BACKENDS.some((known) => known === backend)) {
    throw new ExpressionError(`There is no back end ${JSON.stringify(backend)}. Use one of ${BACKENDS.join(', ')}.`);
  }
  return request as unknown as AgentRequest;
}
