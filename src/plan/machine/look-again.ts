import type { KeyEntry } from '../../protocol/ledger.ts';
import type { RunRef } from '../../protocol/run-ref.ts';
import type { Plan } from '../plan.ts';
import { startMachine } from './machine.ts';
import { MAIN_THREAD } from './notices.ts';
import type { Frame, Machine, OnceVisit, RunFacts, Scene } from './state.ts';
import { addThread } from './threads.ts';
import { runValue } from './values.ts';

/** A scene, with what it needs of the run that it took place in. */
export interface RunScene {
  scene: Scene;
  plan: Plan;
  facts: RunFacts;
}

/**
 * A machine that runs one step's check once more, and nothing else. It begins where a later run would stand on finding
 * the step's key unknown, and from there no move leads to the step's acting.
 *
 * @returns Also the step's visit, which has a `finding` in the end unless the effect was found.
 */
export function machineForLook(
  { scene, plan, facts }: RunScene,
  entry: KeyEntry & { state: 'unknown' },
  looker: RunRef,
): { machine: Machine; once: OnceVisit } {
  const { node, input, proof, scope } = scene;
  if (!scope) throw new Error('The step has no check.');
  const nodes = plan.nodes.map((each, id) =>
    id === node ? { ...each, next: null, retry: undefined, onError: undefined } : each,
  );
  const machine = startMachine({ ...plan, nodes, notify: undefined }, facts, {});
  // The check may seek a text that has the run's id in it.
  const names = { ...scope.names, run: runValue(machine) };
  machine.state.facts = { ...facts, ...looker };

  const once: OnceVisit = { ref: entry.ref, token: '', generation: 0, settleMs: 0, phase: 'claim', proof };
  const path = entry.hold?.step ?? '';
  const frame: Frame = { node, path, attempt: 1, interruptions: 0, activity: { input, timeoutMs: 0, once } };
  const thread = { id: MAIN_THREAD, role: 'main' as const, stack: [frame], scope: { ...scope, names } };
  addThread(machine, thread, { kind: 'reply', reply: { kind: 'key', entry } });
  return { machine, once };
}
