import type { KeyUpdate, LeftBehind } from '../../protocol/ledger.ts';
import { loopOf } from '../walk.ts';
import { noteAct } from './earlier-acts.ts';
import { halfwayOf } from './item.ts';
import { machineAt } from './machine.ts';
import { keepKey } from './reuse.ts';
import type { Machine } from './state.ts';
import { isInNotice, nodeOf, type Visit } from './threads.ts';
import { doubtOf, keepInSight } from './unknown-effects.ts';

/**
 * A run that is terminated tells the ledger nothing. This works out what it would have told it, had it been cut off
 * where it stands: which steps may have acted, and how far each `dedup` item got. The machine itself is left as it is.
 *
 * @param isRunning Whether the task with this id was handed to a worker.
 * @returns Also a machine whose `work` has the keys of the steps that were under way.
 */
export function leftBehind(live: Machine, isRunning: (id: string) => boolean): { changes: LeftBehind; cut: Machine } {
  const machine = machineAt(live.plan, JSON.parse(JSON.stringify(live.state)));
  const changes: KeyUpdate[] = [];
  if (machine.plan.version === 1) return { changes, cut: machine };
  const threads = Object.values(machine.state.threads).filter((thread) => !isInNotice(machine, thread));

  for (const thread of threads) {
    for (const frame of thread.stack) {
      const once = frame.activity?.once;
      if (once && once.phase !== 'claim' && once.phase !== 'first-look') mayHaveActed({ machine, thread, frame }, once);
    }
    const [frame, effect] = [thread.stack.at(-1), thread.waiting?.effect];
    const tasks = [effect, frame?.afterwards && 'wait' in frame.afterwards ? frame.afterwards.wait : undefined];
    for (const task of tasks) if (task?.kind === 'key' && task.change.kind === 'doubt') changes.push(task);
    if (!frame || effect?.kind !== 'step' || !isRunning(thread.waiting?.id ?? '')) continue;
    const { repeat, once, activity } = effect.call;
    if (repeat !== 'never' || once || activity === 'tool') continue;
    const visit = { machine, thread, frame };
    const doubt = doubtOf(visit, 'Its run was terminated while it was under way.', thread.waiting?.id ?? '');
    changes.push(doubt);
    keepKey(visit, doubt.ref);
    mayHaveActed(visit, doubt);
  }
  for (const { ref, change } of Object.values(machine.state.cutOff ?? {})) if (change) changes.push({ ref, change });

  for (const {
    claim,
    stack: [frame],
    unfinished,
  } of threads) {
    const each = frame && loopOf(nodeOf({ machine, frame }));
    if (!claim || !each) continue;
    const to = { state: 'free', halfway: halfwayOf(machine, each, claim, unfinished === 'unknown') } as const;
    changes.push({ ref: claim.ref, change: { kind: 'settle', token: claim.token, to } });
  }
  return { changes, cut: machine };
}

function mayHaveActed(visit: Visit, { ref }: Pick<KeyUpdate, 'ref'>): void {
  noteAct(visit, { key: ref });
  keepInSight(visit, ref);
}
