import type { KeyRef } from '../../protocol/key-ref.ts';
import type { Handover, UnfinishedLoop, Work } from '../../protocol/retry.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { including } from '../keepers/key-transitions.ts';
import { followEdits, placesIn } from '../places.ts';
import type { Plan } from '../plan.ts';
import { hasEffect, isLasting, isRemote } from '../walk.ts';
import { answerBehindDraft } from './drafts.ts';
import { earlierResult, noteAct } from './earlier-acts.ts';
import { mustReadAfresh, progressOf } from './fresh-reads.ts';
import { entryFor, fingerprintOf, givenTo, hashed, memoryOf, remainingWork } from './memory.ts';
import type { Inheritance, ItemRecord, Machine, Move } from './state.ts';
import {
  addTrouble,
  enclosingClaim,
  isAfresh,
  isAside,
  isInNotice,
  keepItemOpen,
  lineage,
  log,
  nodeOf,
  type Visit,
} from './threads.ts';

/*
 * What a run hands to its retry, and how the retry uses it. A retry goes through its plan from the top, like any run.
 * Each step that waits for something calls `reuse` once it has its input, and may get its earlier value at once.
 * Branches, loops, jumps and calls then follow from those values, and so need to know nothing of retries.
 * `earlier-acts.ts` has the stricter rules for steps with an effect, and `fresh-reads.ts` those for reads.
 */

export function inherit(plan: Plan, { work, cutOff, places = {}, unknown = [] }: Handover, from?: string): Inheritance {
  const followed = followEdits(work, places, placesOf(plan));
  return { ...memoryOf(followed), progress: progressOf(followed), cutOff, unknown, from };
}

export const placesOf = (plan: Plan) => placesIn(plan, plan.procedures[plan.id]?.body ?? null);

/** What this machine has to hand over since it was made. Only now are inputs hashed, so other runs do not pay for it. */
export function workOf(machine: Machine, isLast: boolean): Work[] {
  const unreached = isLast ? remainingWork(machine.state.inheritance) : [];
  const own = machine.work.map((noted) => hashed(machine, noted));
  return [...unreached, ...own, ...((isLast && machine.state.loops) || [])];
}

/** At the start of each step. From the one that `--from` names, nothing that follows it is reused. */
export function watchForFrom({ machine, thread, frame }: Visit, name: string): void {
  const from = machine.state.inheritance?.from;
  if (from === undefined) return;
  if (name === from || frame.path === from || frame.path.startsWith(`${from}.`)) {
    for (const enclosing of lineage(machine, thread)) enclosing.afresh = true;
  }
  if (thread.afresh) frame.afresh = true;
}

/** Notes the step's input, and yields the move that ends the step if it is not to run. */
export function reuse(visit: Visit, input: Value): Move | undefined {
  const { machine, frame } = visit;
  frame.input = input;
  if (isAside(machine, visit.thread)) return undefined;
  const { inheritance } = machine.state;
  const node = nodeOf(visit);
  const earlier =
    node.kind === 'do' && hasEffect(node) && machine.plan.version > 1
      ? earlierResult(visit, node)
      : ((inheritance && earlierValue(visit, inheritance)) ?? answerBehindDraft(visit));
  return earlier ?? (inheritance && endIfCutOffWithoutKey(visit, inheritance));
}

function earlierValue(visit: Visit, inheritance: Inheritance): Move | undefined {
  const { machine, frame } = visit;
  const earlier = inheritance.work[entryFor(frame.path)];
  if (!earlier || !('value' in earlier)) return undefined;
  take(inheritance, frame.path);
  if (isAfresh(visit)) return undefined;
  const node = nodeOf(visit);
  if (node.kind === 'do' && mustReadAfresh(visit, node, earlier)) return undefined;
  if (earlier.fingerprint !== fingerprintOf(machine, givenTo(visit))) {
    log(visit, 'note', 'Its input has changed, so it is run again.');
    return undefined;
  }
  frame.reused = true;
  log(visit, 'skipped', 'finished before; using its value');
  if (earlier.doubt !== undefined) keepDoubt(visit, earlier.doubt, earlier.doubtKeys);
  return { value: earlier.value };
}

/** In a retry: how a person had edited this approval, unless the text to approve has been made afresh. */
export function earlierEdit(visit: Visit): string | undefined {
  const { inheritance } = visit.machine.state;
  const earlier = inheritance?.work[entryFor(visit.frame.path)];
  const isNamed = [visit.frame.path, nodeOf(visit).name].includes(inheritance?.from ?? '');
  if (!earlier || !('value' in earlier) || !earlier.edited || (isAfresh(visit) && !isNamed)) return undefined;
  return isMap(earlier.value) ? String(earlier.value.text) : undefined;
}

export function keepValue(visit: Visit, value: Value): void {
  const { machine, thread, frame } = visit;
  const { input, doubt, doubtKeys, onlyRead, restsOnGuess } = frame;
  // A step whose key answers for it must stay known by that key, or a later step could be given the same.
  const hasKey = frame.activity?.once || (frame.key && !frame.key.isFree);
  const isWhole = input !== undefined && !frame.handling && !frame.incomplete && !hasKey;
  const isInUnit = thread.stack.some((outer) => outer.unit && outer !== frame);
  if (!isWhole || isInUnit || isAside(machine, thread)) return;
  const node = nodeOf(visit);
  const isEdited =
    node.kind === 'wait' && isMap(input) && isMap(value) && 'approve' in input && input.approve !== value.text;
  const notes = {
    doubt,
    doubtKeys,
    onlyRead,
    restsOnGuess,
    edited: isEdited || undefined,
    isRemote: isRemote(node) && hasEffect(node),
  };
  machine.work.push({ step: frame.path, given: givenTo(visit), value, ...notes });
  if (node.kind === 'do' && isLasting(node) && !onlyRead && machine.plan.version > 1) noteAct(visit, { value });
}

/** Reports an unknown effect that did not end its step. A retry that reuses the step's value says so again. */
export function keepDoubt(visit: Visit, message: string, keys: KeyRef[] = []): void {
  const { machine, thread } = visit;
  addTrouble(visit, { reason: 'unknown-effect', message });
  machine.state.unsettled = including(machine.state.unsettled, keys);
  for (const frame of lineage(machine, thread).flatMap(({ stack }) => stack)) {
    frame.doubt ??= message;
    if (keys.length > 0) frame.doubtKeys = including(frame.doubtKeys ?? [], keys);
  }
}

export function keepKey(visit: Visit, key: KeyRef): void {
  const { machine, thread, frame } = visit;
  if (isInNotice(machine, thread) || enclosingClaim(machine, thread)) return;
  machine.work.push({ step: frame.path, given: givenTo(visit), key, isRemote: isRemote(nodeOf(visit)) });
}

export function takeLoop(visit: Visit): UnfinishedLoop | undefined {
  const { inheritance } = visit.machine.state;
  const earlier = inheritance?.work[entryFor(visit.frame.path)];
  if (!inheritance || !earlier || !('loop' in earlier)) return undefined;
  take(inheritance, earlier.step);
  return isAfresh(visit) || isAside(visit.machine, visit.thread) ? undefined : earlier;
}

/** Of an agent's input only the prompt counts, so that it can go on with more turns or another model. */
export const fingerprintOfTask = (visit: Visit, prompt: string) => fingerprintOf(visit.machine, givenTo(visit, prompt));

/** The ledger would call an item that the earlier run saw through a duplicate, and let another take its place. */
export function reuseItem(visit: Visit, record: ItemRecord): boolean {
  const { inheritance } = visit.machine.state;
  const earlier = inheritance && take(inheritance, itemLabel(visit, record));
  if (!earlier || !('value' in earlier) || !isMap(earlier.value)) return false;
  Object.assign(record, earlier.value);
  keepItem(visit, record);
  return true;
}

export function keepItem(visit: Visit, record: ItemRecord): void {
  const { key, status, value, error } = record;
  if (key === null || (status !== 'done' && status !== 'rejected')) return;
  visit.machine.work.push({ step: itemLabel(visit, record), given: null, value: { status, value, error } });
}

/** Ends a step that the earlier run cut off without leaving a key: an agent in a tool call, or a step of version 1. */
function endIfCutOffWithoutKey(visit: Visit, inheritance: Inheritance): Move | undefined {
  const { machine, frame } = visit;
  const others = inheritance.cutOff.filter((step) => !`${step}.`.startsWith(`${frame.path}.`));
  if (others.length === inheritance.cutOff.length) return undefined;
  if (inheritance.from === frame.path) {
    inheritance.cutOff = others;
    return undefined;
  }
  const command = shellCommand('pawl', 'retry', machine.state.facts.runId, '--from', frame.path);
  const message = `Step "${frame.path}" was cut off in the earlier run and may have acted, so it was not run again. Look at what it did; \`${command}\` runs it.`;
  addTrouble(visit, { reason: 'unknown-effect', message });
  keepItemOpen(visit, 'undone');
  log(visit, 'failed', message);
  return { exit: { kind: 'unknown', message } };
}

function take({ work }: Inheritance, step: string): Work | undefined {
  const earlier = work[entryFor(step)];
  delete work[entryFor(step)];
  return earlier;
}

const itemLabel = ({ frame }: Visit, { key }: ItemRecord) => `${frame.path}[${JSON.stringify(key)}]`;
