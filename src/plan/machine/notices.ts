import type { Machine, Scope } from './state.ts';
import { addThread } from './threads.ts';
import { runValue } from './values.ts';

export const MAIN_THREAD = 'main';

type Notice = { status: string; reason: string; error: string; command: string };

/** Runs the plan's `notify` steps beside the run, on a copy of its top-level scope. */
export function sendNotice(machine: Machine, name: string, notice: Notice): void {
  const { notify } = machine.plan;
  const main = machine.state.threads[MAIN_THREAD];
  if (notify === undefined || !main || machine.state.stop === 'now') return;
  const top = main.stack.find(({ callerScope }) => callerScope)?.callerScope ?? main.scope;
  const scope: Scope = {
    path: `notify[${name}].`,
    visits: {},
    steps: { ...top.steps },
    errors: { ...top.errors },
    items: { ...top.items },
    names: { run: { ...runValue(machine), ...notice } },
    root: top.root && { ...top.root },
  };
  addThread(machine, { id: `notice:${name}`, role: 'notice', stack: [], scope }, { kind: 'run', block: notify });
}
