import type { AgentRequest, AgentResult } from '../../../protocol/agent.ts';
import type { ToolCall } from '../../../protocol/agent-plugins.ts';
import { DELEGATE_TOOL } from '../../agent-turn.ts';
import { liveChildren, newJoin, readmit, spawn } from '../children.ts';
import type { AgentVisit, Ending, Frame, Join, Move } from '../state.ts';
import { log, type Visit, warn } from '../threads.ts';
import { nextLabel, withoutNulls } from './agent-activity.ts';
import { settle } from './tool-call.ts';
import { openLoop } from './unfinished-loops.ts';

const AT_ONCE = 3;
const TOKENS_A_TASK = 500_000;
const MS_A_TASK = 90 * 60_000;

/** Runs the `delegate` calls that come next side by side, each in a thread, and settles them once all have ended. */
export function delegate(visit: Visit, agent: AgentVisit): Move | undefined {
  const { frame } = visit;
  const other = agent.calls.findIndex(({ name }) => name !== DELEGATE_TOOL);
  agent.delegation ??= { count: other < 0 ? agent.calls.length : other, started: 0 };
  frame.join ??= newJoin(visit);
  const { join } = frame;
  const { delegation } = agent;
  // A sub-agent's error is for the model to deal with. A stop or the end of the budget is not.
  const exit = join.ended.flatMap(({ ending }) => ('exit' in ending && ending.exit.kind !== 'error' ? ending : []))[0];

  const slots = agent.request.maxParallel ?? AT_ONCE;
  readmit(visit, join, slots);
  for (const call of exit ? [] : agent.calls.slice(delegation.started, delegation.count)) {
    if (join.active.length < slots) startSubAgent(visit, agent, join, call, delegation.started++);
  }
  if (liveChildren(join) > 0) return { join: true };

  frame.join = undefined;
  agent.delegation = undefined;
  if (exit) return exit;
  for (const { ending } of join.ended.toSorted((a, b) => a.index - b.index)) report(visit, agent, ending);
  return undefined;
}

const workerKey = ({ args }: ToolCall) => (args.name ? `${args.agent}/${args.name}` : undefined);

function startSubAgent(visit: Visit, agent: AgentVisit, join: Join, call: ToolCall, index: number): void {
  const kind = String(call.args.agent);
  const { model, effort, endpoint, cwd, subAgents } = agent.request;
  const {
    description,
    tokens = TOKENS_A_TASK,
    timeoutMs = MS_A_TASK,
    ...settings
  } = withoutNulls(subAgents?.[kind] ?? {});
  const request: AgentRequest = {
    ...{ model, effort, endpoint, cwd, ...settings },
    prompt: String(call.args.task),
    conversation: { continue: agent.workers[workerKey(call) ?? ''] },
    ifIncomplete: 'return',
    observers: [
      { name: 'budget', options: { tokens } },
      { name: 'wall-clock', options: { limit: timeoutMs } },
      ...(settings.observers ?? []),
    ],
  };
  const path = `${visit.frame.path}.${nextLabel(agent, kind)}`;
  const frame: Frame = {
    node: visit.frame.node,
    item: {},
    part: 'sub-agent',
    path,
    attempt: 1,
    interruptions: 0,
  };
  log({ ...visit, frame }, 'started', 'sub-agent');
  frame.agent = openLoop({ ...visit, frame }, request);
  spawn(visit, join, { role: 'branch', index, path: `${path}.`, names: {}, stack: [frame] }, { kind: 'start' });
}

function report(visit: Visit, agent: AgentVisit, ending: Ending): void {
  const [call] = agent.calls;
  if ('exit' in ending) {
    const message = 'message' in ending.exit ? ending.exit.message : '';
    warn(visit.machine, `A sub-agent of "${visit.frame.path}" failed: ${message}`);
    settle(visit, agent, `Status: failed\n\n${message}`, { isError: true });
    return;
  }
  const { text, complete, stoppedBy, conversation } = ending.value as unknown as AgentResult;
  const key = call && workerKey(call);
  if (key) agent.workers[key] = conversation;
  settle(visit, agent, `Status: ${complete ? 'complete' : `incomplete (${stoppedBy})`}\n\n${text}`);
}
