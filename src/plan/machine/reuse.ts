import type { KeyRef } from '../../protocol/ledger.ts';
import type { Handover, UnfinishedLoop, Work } from '../../protocol/retry.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { showEnvMarks } from '../env-refs.ts';
import { shortHash } from '../short-hash.ts';
import type { Inheritance, ItemRecord, Machine, Move } from './state.ts';
import { addTrouble, enclosingClaim, isShielded, lineage, log, markUnfinished, type Visit, warn } from './threads.ts';

/*
 * A retry goes through its plan from the top, like any run. A step that the earlier run finished under the same label
 * and with the same input yields that value at once. Branches, loops, jumps and calls then follow from those values,
 * so only a step that waits for something need know of retries: it calls `reuse` once it has its input.
 */

export function inherit({ work, cutOff }: Handover, from?: string): Inheritance {
  const keyed = work.flatMap((done) => ('key' in done && done.key.path !== undefined ? [done] : []));
  return {
    work: Object.fromEntries(work.map((done) => [slotOf(done.step, 'key' in done ? done.fingerprint : ''), done])),
    acted: Object.fromEntries(
      keyed.flatMap(({ step, key }) => [key.path ?? step, step].map((at) => [slotOf(at), key])),
    ),
    cutOff,
    from,
  };
}

/** What this machine has to hand over since it was made. Only now are inputs hashed, so other runs do not pay for it. */
export function workOf(machine: Machine, isLast: boolean): Work[] {
  const unreached = isLast ? Object.values(machine.state.inheritance?.work ?? {}) : [];
  const own = machine.work.map(({ given, ...done }) => ({ ...done, fingerprint: fingerprintOf(machine, given) }));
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
  const { inheritance } = machine.state;
  if (!inheritance || isShielded(machine, visit.thread)) return undefined;
  return earlierValue(visit, inheritance) ?? holdBack(visit, inheritance);
}

function earlierValue(visit: Visit, inheritance: Inheritance): Move | undefined {
  const { machine, frame } = visit;
  const earlier = inheritance.work[slotOf(frame.path)];
  if (!earlier || !('value' in earlier)) return undefined;
  take(inheritance, frame.path);
  if (isAfresh(visit)) return undefined;
  if (earlier.fingerprint !== fingerprintOf(machine, givenTo(visit))) {
    log(visit, 'note', 'Its input has changed, so it is run again.');
    return undefined;
  }
  frame.reused = true;
  log(visit, 'skipped', 'finished before; using its value');
  if (earlier.doubt !== undefined) keepDoubt(visit, earlier.doubt);
  return { value: earlier.value };
}

export function keepValue(visit: Visit, value: Value): void {
  const { machine, thread, frame } = visit;
  const isWhole = frame.input !== undefined && !frame.handling && !frame.incomplete && !frame.activity?.once;
  const isInUnit = thread.stack.some((outer) => outer.unit && outer !== frame);
  if (isWhole && !isInUnit && !isShielded(machine, thread))
    machine.work.push({ step: frame.path, given: givenTo(visit), value, doubt: frame.doubt });
}

/** For an effect that has no key in the ledger, and so nothing else to keep it unknown through a retry. */
export function keepDoubt(visit: Visit, message: string): void {
  addTrouble(visit, { reason: 'unknown-effect', message });
  for (const frame of lineage(visit.machine, visit.thread).flatMap(({ stack }) => stack)) frame.doubt ??= message;
}

/**
 * The key under which the earlier run did what this `once` step is about to do. The step's own may be another: it may
 * hold `run.id`, or its label, which an edit or a changed list can move.
 */
export function earlierKey(visit: Visit, own: KeyRef): KeyRef | undefined {
  const { machine, thread, frame } = visit;
  const { inheritance } = machine.state;
  if (!inheritance || isShielded(machine, thread) || enclosingClaim(machine, thread)) return undefined;
  const fingerprint = fingerprintOf(machine, givenTo(visit));
  const isMoved = (work: Work) => work.fingerprint === fingerprint && isByLabel(work);
  const moved = () => (own.path === undefined ? undefined : Object.values(inheritance.work).find(isMoved));
  const earlier = inheritance.work[slotOf(frame.path, fingerprint)] ?? moved();
  if (earlier && 'key' in earlier) {
    take(inheritance, earlier.step, fingerprint);
    return earlier.key;
  }
  const edited = own.path === undefined ? undefined : inheritance.acted[slotOf(frame.path)];
  if (edited) warn(machine, `Step "${frame.path}" has another input now, but is "once" and was not run again.`);
  return edited;
}

export function keepKey(visit: Visit, key: KeyRef): void {
  const { machine, thread, frame } = visit;
  if (isShielded(machine, thread) || enclosingClaim(machine, thread)) return;
  machine.work.push({ step: frame.path, given: givenTo(visit), key });
}

export function takeLoop(visit: Visit): UnfinishedLoop | undefined {
  const { inheritance } = visit.machine.state;
  const earlier = inheritance?.work[slotOf(visit.frame.path)];
  if (!inheritance || !earlier || !('loop' in earlier)) return undefined;
  take(inheritance, earlier.step);
  return isAfresh(visit) || isShielded(visit.machine, visit.thread) ? undefined : earlier;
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

/** A browser step without `open` goes on where the last one left off, even if that one was reused. */
export function leavePage({ thread }: Visit, platform: string, value: Value): void {
  if (isMap(value) && typeof value.url === 'string') thread.pages = { ...thread.pages, [platform]: value.url };
}

export function takePage({ machine, thread }: Visit, platform: string): string | undefined {
  const holders = lineage(machine, thread).filter(({ pages }) => pages?.[platform] !== undefined);
  const url = holders[0]?.pages?.[platform];
  for (const { pages } of holders) delete pages?.[platform];
  return url;
}

/** A step is held back for a part of it too, such as an agent's tool call. */
function holdBack(visit: Visit, inheritance: Inheritance): Move | undefined {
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
  markUnfinished(visit, 'undone');
  log(visit, 'failed', message);
  return { exit: { kind: 'unknown', message } };
}

function take({ work }: Inheritance, step: string, fingerprint?: string): Work | undefined {
  const earlier = work[slotOf(step, fingerprint)];
  delete work[slotOf(step, fingerprint)];
  return earlier;
}

/** A step may be called `constructor`. An effect is filed with its input, so that none displaces another. */
const slotOf = (step: string, fingerprint = '') => `${fingerprint}/${step}`;

const itemLabel = ({ frame }: Visit, { key }: ItemRecord) => `${frame.path}[${JSON.stringify(key)}]`;

const isByLabel = (work: Work) => 'key' in work && work.key.path !== undefined;

const isAfresh = ({ machine, thread }: Visit) =>
  lineage(machine, thread).some(({ stack }) => stack.some(({ afresh }) => afresh));

/** With the item's key, as a label holds only its position: an approval must not pass to another item. */
function givenTo({ machine, thread, frame }: Visit, input = frame.input): Value {
  return [enclosingClaim(machine, thread)?.ref.key ?? null, input ?? null];
}

/** A mark's random part is new in each plan. */
const fingerprintOf = ({ plan }: Machine, given: Value) => shortHash(JSON.stringify(showEnvMarks(given, plan.env)));
