import type { AgentRequest } from '../../../protocol/agent.ts';
import { fingerprintOfTask, takeLoop } from '../reuse.ts';
import type { AgentVisit, LoopProgress } from '../state.ts';
import { log, nextId, type Visit, warn } from '../threads.ts';
import { asValue, NO_USAGE } from './agent-activity.ts';

/*
 * A loop that began afresh would make its calls again, knowing nothing of them. So from its first call that may act, the
 * run keeps its progress by its label, and the next attempt at the same task goes on from there: under `retry`, the
 * step's own or an enclosing one's, and in `pawl retry`.
 */

export function openLoop(visit: Visit, request: AgentRequest): AgentVisit {
  const { machine, thread, frame } = visit;
  const task = fingerprintOfTask(visit, request.prompt);
  const fresh = { id: nextId(thread), task, request, since: machine.state.now, usage: NO_USAGE };
  const inherited = takeLoop(visit);
  const earlier = machine.state.loops?.find(({ step }) => step === frame.path) ?? inherited;
  if (earlier?.fingerprint === task) {
    log(visit, 'note', 'Its tools have acted, so it goes on from where it was.');
    return { ...fresh, ...copyOf(earlier.loop as unknown as LoopProgress), acted: true, resumed: true };
  }
  if (earlier) warn(machine, `"${frame.path}" has another prompt now, so it began afresh, though its tools had acted.`);
  return { ...fresh, calls: [], results: [], labels: {}, workers: {} };
}

export function keepLoop({ machine: { state }, frame }: Visit, agent: AgentVisit): void {
  if (!agent.acted) return;
  const others = state.loops?.filter(({ step }) => step !== frame.path) ?? [];
  state.loops = [...others, { step: frame.path, fingerprint: agent.task, loop: asValue(copyOf(agent)) }];
}

/** Drops a finished loop's progress, and that of its sub-agents, which was kept in case the loop delegated to them again. */
export function forgetLoop({ machine: { state }, frame }: Visit): void {
  state.loops &&= state.loops.filter(({ step }) => !`${step}.`.startsWith(`${frame.path}.`));
}

function copyOf({ checkpoint, calls, acting, results, labels, workers }: LoopProgress): LoopProgress {
  return JSON.parse(JSON.stringify({ checkpoint, calls, acting, results, labels, workers }));
}
