import { isMap } from '../../protocol/value.ts';
import type { Scene } from './state.ts';
import { enclosingCheck, isAside, type Visit } from './threads.ts';
import { rootOf, visibleScope } from './values.ts';

/*
 * A person who settles a doubt needs to see what the step sent, and a later look needs what its check's expressions saw.
 * The machine keeps both in memory only, so they cost a run no history, and a replay yields them however the run ended.
 */

/** @param token The token of the step's hold on its key. */
export function noteScene(visit: Visit, token: string, more: Partial<Scene> = {}): void {
  const { machine, thread, frame } = visit;
  const { account } = rootOf(visit).config;
  machine.scenes[token] ??= {
    node: frame.node,
    input: (frame.agent?.part ?? frame).input ?? null,
    account: typeof account === 'string' && account !== '' ? account : undefined,
    isPart: frame.agent?.acting !== undefined || undefined,
    isAside: isAside(machine, thread) || undefined,
    ...more,
  };
}

export function noteOnceScene(visit: Visit, hasCheck: boolean): void {
  const { token = '', proof } = visit.frame.activity?.once ?? {};
  noteScene(visit, token, { proof, scope: hasCheck ? visibleScope(visit) : undefined });
}

/** At a step that is about to run. If it is part of a check, its page is where a person should look too. */
export function noteWhereCheckLooks({ machine, thread, frame }: Visit): void {
  const scene = machine.scenes[enclosingCheck(machine, thread)?.token ?? ''];
  if (scene && isMap(frame.input) && (frame.input.url ?? frame.input.actions)) scene.checkInput = frame.input;
}
