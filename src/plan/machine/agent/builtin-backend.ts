import { isMap } from '../../../protocol/value.ts';
import { DELEGATE_TOOL, type TurnInput, type TurnOutput } from '../../agent-turn.ts';
import { parseDuration } from '../../duration.ts';
import type { AgentNode } from '../../plan.ts';
import type { StepOutcome } from '../../step-outcome.ts';
import { type ActivityRules, environmentWait, finished, withinBudget } from '../activity-step.ts';
import type { AgentVisit, Event, Move } from '../state.ts';
import { deadlineOf, isStopped, log, type Visit } from '../threads.ts';
import { accountForPart, asValue, partOf, startPart, UNLIMITED_MS } from './agent-activity.ts';
import { delegate } from './sub-agents.ts';
import { settleUnknown, startTool, toolEnded } from './tool-call.ts';
import { keepLoop } from './unfinished-loops.ts';
import { enterWorkflow, workflowEnded, workflowToolOf } from './workflow-tool.ts';

const TURN: ActivityRules = { activity: 'agent', repeat: 'after-crash', inDryRun: 'run', stopGraceMs: 0 };
const FAREWELL_MS = 60_000;

/**
 * The tool loop: a turn, then each call that it asked for, then the next turn with their results. Each helper yields
 * the move to make, or nothing if the loop is free to go on.
 */
export function builtinLoop(visit: Visit, node: AgentNode, agent: AgentVisit, event: Event): Move {
  let move = takeIn(visit, node, agent, event);
  while (!move) move = goOn(visit, node, agent);
  return 'exit' in move && move.exit.kind !== 'error' ? farewell(visit, agent, move) : move;
}

function takeIn(visit: Visit, node: AgentNode, agent: AgentVisit, event: Event): Move | undefined {
  if (agent.delegation) return delegate(visit, agent);
  if (event.kind === 'start' && agent.acting) return settleUnknown(visit, node, agent, 'The work was interrupted.');
  if (event.kind === 'block-ended') return visit.frame.callerScope ? workflowEnded(visit, agent, event) : event.ending;
  // Any other reply is to a login or to supplied variables, after which the turn or call that waited is made again.
  if (event.kind !== 'reply' || event.reply.kind !== 'step') return undefined;
  const { outcome } = event.reply;
  accountForPart(visit, outcome);
  return agent.calls.length > 0 ? toolEnded(visit, node, agent, outcome) : turnEnded(visit, agent, outcome);
}

function goOn(visit: Visit, node: AgentNode, agent: AgentVisit): Move | undefined {
  const { machine, thread } = visit;
  keepLoop(visit, agent);
  if (isStopped(machine, thread)) return { exit: { kind: 'stopped' } };
  if (isOverdue(visit)) return { exit: { kind: 'overdue' } };
  if (!withinBudget(visit)) return { exit: { kind: 'budget' } };
  const [call] = agent.calls;
  if (!call) return startTurn(visit, agent);
  agent.since = machine.state.now;
  if (!call.readOnly && !machine.state.facts.dryRun) agent.acted = true;
  // Ahead of its label, so that a later attempt enters a workflow or a sub-agent under the same one.
  keepLoop(visit, agent);
  const workflow = workflowToolOf(agent, call);
  if (workflow) return enterWorkflow(visit, agent, workflow, call);
  return call.name === DELEGATE_TOOL ? delegate(visit, agent) : startTool(visit, node, agent, call);
}

const isOverdue = ({ machine, thread }: Visit) => machine.state.now >= deadlineOf(machine, thread);

function startTurn(visit: Visit, agent: AgentVisit): Move {
  const { id: loopId, request, checkpoint, results, resumed } = agent;
  const input: TurnInput = { loopId, request, checkpoint, results, resumed };
  const timeoutMs = parseDuration(request.loop?.turnTimeoutMs ?? null) ?? UNLIMITED_MS;
  return startPart(visit, agent, 'turn', TURN, { input, timeoutMs });
}

function turnEnded(visit: Visit, agent: AgentVisit, outcome: StepOutcome): Move | undefined {
  if ('failure' in outcome) {
    const { code, message, status } = outcome.failure;
    if (code === 'cancelled') return { exit: { kind: 'stopped' } };
    if (isOverdue(visit)) return { exit: { kind: 'overdue' } };
    if (code === 'environment') return { wait: environmentWait(visit, outcome.failure) };
    return { exit: { kind: 'error', message, status, permanent: code === 'permanent' } };
  }
  log(partOf(visit, agent), 'finished', 'done');
  const output = outcome.result.value as unknown as TurnOutput;
  if ('result' in output) {
    if (!output.result.complete) visit.frame.incomplete = true;
    return finished(visit, asValue({ ...output.result, usage: agent.usage }));
  }
  const { prompt, system, ...settings } = agent.request;
  agent.resumed = undefined;
  Object.assign(agent, { request: settings, checkpoint: output.checkpoint, calls: output.calls, results: [] });
  return undefined;
}

/** When a loop is ended between turns, this tells the observers and closes the MCP servers, unless under `stop --now`. */
function farewell(visit: Visit, agent: AgentVisit, ending: Move): Move {
  const { id: loopId, request, checkpoint } = agent;
  if (!checkpoint || visit.machine.state.stop === 'now') return ending;
  if (!request.observers?.length && !request.tools?.some((tool) => isMap(tool) && 'mcp' in tool)) return ending;
  const input: TurnInput = { loopId, request, checkpoint, cancelled: true };
  const move = startPart(visit, agent, 'cancel', TURN, { input, timeoutMs: FAREWELL_MS });
  if (!('wait' in move) || move.wait.kind !== 'step') return ending;
  const call = { ...move.wait.call, timeoutMs: FAREWELL_MS, shielded: true, stopGraceMs: null };
  visit.frame.agent = undefined;
  return { wait: { kind: 'step', call }, afterwards: ending };
}
