import type { DetachNode, GatherNode } from '../plan.ts';
import { wake } from './children.ts';
import { isWait } from './effects.ts';
import { MAIN_THREAD } from './notices.ts';
import type { Ending, Machine, Move, Scope, Thread } from './state.ts';
import { addThread, isStopped, nextId, refuseCrowd, tell, type Visit } from './threads.ts';
import { compute, computeList, computeName, rootOf } from './values.ts';

/** Bounds the state of a run that starts threads without end. The very first thread's value is always kept. */
const VALUES_KEPT = 1000;
const FIRST_THREAD = new RegExp(`^${MAIN_THREAD}/\\d+\\.0$`);

export function detachStep(visit: Visit, { items, as, threadName, body }: DetachNode): Move {
  const { machine, thread } = visit;
  const { steps, errors, items: records, names } = thread.scope;
  const list = computeList(visit, items, 'items');
  const refusal = refuseCrowd(machine, list.length);
  if (refusal) return refusal;
  const id = nextId(thread);
  list.forEach((item, index) => {
    const scope: Scope = {
      path: `${computeName(visit, threadName, 'threadName', { [as]: item })}.`,
      visits: {},
      steps: { ...steps, [as]: item },
      errors: { ...errors },
      items: { ...records },
      names: { ...names },
      root: { ...rootOf(visit) },
    };
    const seed = { id: `${id}.${index}`, role: 'detached' as const, stack: [], scope, afresh: thread.afresh };
    addThread(machine, seed, { kind: 'run', block: body });
  });
  return { value: null };
}

export function gatherStep(visit: Visit, { interim }: GatherNode): Move {
  const { state } = visit.machine;
  if (Object.values(state.threads).some(({ role }) => role === 'detached')) return { join: true };
  const { values = {}, exit } = state.detached ?? {};
  state.interim = compute(visit, interim, { self: values });
  return exit ? { exit } : { value: values };
}

export function endDetached(machine: Machine, thread: Thread, ending: Ending): void {
  const { plan, state } = machine;
  state.detached ??= { values: {}, count: 0 };
  const { detached } = state;
  if ('value' in ending) {
    const isKept = ++detached.count <= VALUES_KEPT || FIRST_THREAD.test(thread.id);
    if (isKept) detached.values[thread.scope.path.slice(0, -1)] = ending.value;
  } else if (ending.exit.kind === 'error' && detached.exit?.kind !== 'error') {
    detached.exit = ending.exit;
    stopTheRest(machine);
  } else if (!detached.exit || (ending.exit.kind === 'stopped' && detached.exit.kind === 'rejected')) {
    detached.exit = ending.exit;
  }
  const main = state.threads[MAIN_THREAD];
  const at = main?.stack.at(-1);
  if (main && at && !main.event && plan.nodes[at.node]?.kind === 'gather')
    tell(machine, main, { kind: 'children-changed' });
}

/** As a stop that nobody asked for, so that the driver cuts running steps short too. */
function stopTheRest(machine: Machine): void {
  machine.state.stop ??= 'at-checkpoint';
  for (const thread of Object.values(machine.state.threads)) {
    if (!thread.waiting || !isWait(thread.waiting.effect) || !isStopped(machine, thread)) continue;
    wake(machine, thread, { kind: 'block-ended', ending: { exit: { kind: 'stopped' } } });
  }
}
