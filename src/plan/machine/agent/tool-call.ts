import { BROWSER_TOOL, type PlannedCall, type ToolInput } from '../../agent-turn.ts';
import { parseDuration } from '../../duration.ts';
import { showEnvMarks } from '../../env-refs.ts';
import type { AgentNode } from '../../plan.ts';
import { shortHash } from '../../short-hash.ts';
import type { StepOutcome } from '../../step-outcome.ts';
import { type ActivityRules, environmentWait } from '../activity-step.ts';
import { noteEnd, noteUnderWay } from '../journal.ts';
import { loginWait } from '../logins.ts';
import { keepDoubt } from '../reuse.ts';
import type { AgentVisit, Exit, Move } from '../state.ts';
import { log, type Visit, warn } from '../threads.ts';
import { endIfItemHeld, noteUnknownPart } from '../unknown-effects.ts';
import { leaveOut } from '../waits.ts';
import { partOf, startPart } from './agent-activity.ts';
import { keepLoop } from './unfinished-loops.ts';

const TOOL_TIMEOUT_MS = 120_000;
const UNKNOWN =
  'Outcome unknown: this call was cut off, and may or may not have taken effect. It was not run again. ' +
  'Find out what it did before you repeat it.';

const UNCHECKED = 'Not run: this same call was cut off, and may have taken effect. First find out with another call.';

const digestOfCall = ({ name, args }: PlannedCall) => shortHash(JSON.stringify([name, args]));

export function startTool(visit: Visit, node: AgentNode, agent: AgentVisit, planned: PlannedCall): Move | undefined {
  const { readOnly, ...call } = planned;
  if (visit.machine.state.facts.dryRun && !readOnly) {
    leaveOut(visit, `would call ${call.name} ${JSON.stringify(call.args).slice(0, 2000)}`);
    return settle(visit, agent, 'This is a dry run, so the call was left out. Go on as if it had worked.');
  }
  if (agent.unchecked?.includes(digestOfCall(planned))) return settle(visit, agent, UNCHECKED, { isError: true });
  const held = !readOnly && endIfItemHeld(visit);
  if (held) return held;
  const { role, tools, denyTools, cwd, loop } = agent.request;
  const input: ToolInput = { request: { role, tools, denyTools, cwd, loop }, loopId: agent.id, call };
  const work: ActivityRules = {
    activity: 'tool',
    repeat: readOnly ? 'after-crash' : 'never',
    inDryRun: readOnly ? 'run' : 'skip',
    stopGraceMs: readOnly ? 0 : 10_000,
    platform: call.name === BROWSER_TOOL ? node.platform : undefined,
  };
  const timeoutMs = parseDuration(loop?.toolTimeoutMs ?? null) ?? TOOL_TIMEOUT_MS;
  const move = startPart(visit, agent, call.name, work, { input, timeoutMs });
  const part = partOf(visit, agent);
  Object.assign(part.frame, { part: 'tool', input: call.args });
  noteUnderWay(part, 'running');
  if (!readOnly) agent.acting = part.frame.path;
  keepLoop(visit, agent);
  return move;
}

export function toolEnded(visit: Visit, node: AgentNode, agent: AgentVisit, outcome: StepOutcome): Move | undefined {
  const part = partOf(visit, agent);
  if ('result' in outcome) {
    log(part, 'finished', 'done');
    noteEnd(part, outcome.result);
    // A call of the same reply was chosen before the model knew of the doubt.
    if (!agent.results.some(({ interrupted }) => interrupted)) agent.unchecked = undefined;
    return settle(visit, agent, String(outcome.result.value));
  }
  const { code, message, doubt } = outcome.failure;
  const mayHaveActed = code === 'interrupted' && agent.acting !== undefined;
  const exit: Exit = code === 'cancelled' ? { kind: 'stopped' } : { kind: mayHaveActed ? 'unknown' : 'error', message };
  noteEnd(part, { exit });
  if (code === 'cancelled' && doubt && visit.machine.plan.version > 1) {
    settleUnknown(visit, node, agent, message);
    keepLoop(visit, agent);
  }
  if (code === 'cancelled') return { exit };
  if (code === 'login') return { wait: loginWait(visit, node.platform, message) };
  if (code === 'environment') return { wait: environmentWait(visit, outcome.failure) };
  log(part, 'failed', message);
  return mayHaveActed ? settleUnknown(visit, node, agent, message) : settle(visit, agent, message, { isError: true });
}

/** The model may find out what the call did, but the run cannot tell whether it has, and so is no success. */
export function settleUnknown(visit: Visit, node: AgentNode, agent: AgentVisit, cause: string): undefined {
  const message = `The tool call "${agent.acting}" was cut off and may have acted. The model was told so, and pawl did not make it again.`;
  if (node.repeat === 'after-crash') warn(visit.machine, message);
  else if (visit.machine.plan.version === 1) keepDoubt(visit, `${message} Look at what it did.`);
  else {
    noteUnknownPart(visit, agent.acting ?? visit.frame.path, message);
    agent.unchecked = [...(agent.unchecked ?? []), ...agent.calls.slice(0, 1).map(digestOfCall)];
  }
  return settle(visit, agent, `${UNKNOWN}\n${cause}`, { isError: true, interrupted: true });
}

/** Gives the call that is under way its result. */
export function settle(
  { machine }: Visit,
  agent: AgentVisit,
  text: string,
  { isError = false, interrupted = false } = {},
): undefined {
  const call = agent.calls.shift();
  agent.acting = undefined;
  const result = String(showEnvMarks(text, machine.plan.env));
  if (call)
    agent.results.push({ id: call.id, result, isError, interrupted, durationMs: machine.state.now - agent.since });
}
