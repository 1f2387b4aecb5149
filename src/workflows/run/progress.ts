import type { Awaitable } from '../../plan/machine/effects.ts';
import { recordOf, stepCounts } from '../../plan/machine/ending.ts';
import { inboxOf } from '../../plan/machine/inbox.ts';
import { isOver, tasks } from '../../plan/machine/machine.ts';
import type { Machine } from '../../plan/machine/state.ts';
import type { RunProgress } from '../../protocol/run.ts';

export function progressOf(machine: Machine, hasStarted: (taskId: string) => boolean): RunProgress {
  const { plan, state } = machine;
  const active = Object.values(state.threads).flatMap(({ waiting, stack }) =>
    waiting ? [{ step: stack.at(-1)?.path ?? '', doing: doing(waiting.effect, hasStarted(waiting.id)) }] : [],
  );
  const inbox = inboxOf(machine);
  return { id: plan.id, runId: state.facts.runId, status: statusOf(machine), ...stepCounts(machine), active, inbox };
}

function statusOf(machine: Machine): RunProgress['status'] {
  if (isOver(machine)) return recordOf(machine).status;
  if (machine.state.stop) return 'stopping';
  return tasks(machine).length > 0 || machine.state.runnable.length > 0 ? 'running' : 'waiting';
}

function doing(effect: Awaitable, started: boolean): string {
  switch (effect.kind) {
    case 'step':
      return started || effect.call.platform === undefined ? 'running' : 'waiting for the browser';
    case 'timer':
      return `waiting until ${new Date(effect.until).toISOString()}`;
    case 'signal':
      return `waiting for the signal "${effect.name}"`;
    case 'person':
      return `waiting for \`${effect.item.command}\``;
    case 'turn':
      return 'waiting for the items ahead of it, as they share "vars"';
    default:
      return 'running';
  }
}
