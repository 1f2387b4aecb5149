import { clip } from '../../protocol/clip.ts';
import { type KeyRef, resolveCommand } from '../../protocol/key-ref.ts';
import { ANY_OCCASION, type Hold, type KeyEntry, type KeyUpdate, RUN_STORE } from '../../protocol/ledger.ts';
import { runKeyOf } from '../../protocol/run-ref.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import type { Value } from '../../protocol/value.ts';
import { showEnvMarks } from '../env-refs.ts';
import { wordsForKey } from '../item-words.ts';
import { including, without } from '../keepers/key-transitions.ts';
import type { StepFailure } from '../step-outcome.ts';
import { loopOf } from '../walk.ts';
import { earlierKey, noteAct } from './earlier-acts.ts';
import { unusedKey } from './memory.ts';
import { keepDoubt, keepKey } from './reuse.ts';
import { noteScene } from './scenes.ts';
import type { Machine, Move } from './state.ts';
import {
  addChore,
  addTrouble,
  enclosingClaim,
  isInNotice,
  keepItemOpen,
  labelInItem,
  lineage,
  log,
  nextId,
  nodeOf,
  type Visit,
  warn,
} from './threads.ts';

/*
 * A step without `once` asks the ledger nothing before it acts, which keeps it as fast as a read. If it is cut off, it
 * gets a key afterwards: the one that `once: true` would have given it, and unknown from the start. That key keeps the
 * effect in sight, and holds the step's item or run until a person settles it.
 */

const ITEM_CHARS = 80;
const HARMLESS_ADVICE =
  'If repeating this step is harmless, mark it "idempotent", or "readOnly" if it changes nothing.';

/** The key of a step that names none: its label, within its `dedup` item or else within its run and that run's retries. */
export function keyByLabel(visit: Visit, store?: string): KeyRef {
  const { machine, thread, frame } = visit;
  const { facts } = machine.state;
  const item = enclosingClaim(machine, thread)?.ref;
  if (item) return { kind: 'once', store: store ?? item.store, key: item.key, path: labelInItem(visit) };
  // A retry has its own news to tell.
  const scope = (isInNotice(machine, thread) ? undefined : facts.origin) ?? runKeyOf(facts);
  return { kind: 'once', store: store ?? `${facts.realm ?? ''}${RUN_STORE}`, key: scope, path: frame.path };
}

export function holdFor(visit: Visit, token: string): Hold {
  const { machine, thread, frame } = visit;
  const { runId, chain, occasion } = machine.state.facts;
  const hold = { owner: { runId, chain }, token, step: frame.path, isExact: machine.plan.version > 1 || undefined };
  if (enclosingClaim(machine, thread) || isInNotice(machine, thread)) return hold;
  return { ...hold, occasion: isExecutor(visit) ? ANY_OCCASION : occasion };
}

/** The change that makes the step's key unknown. @param attempt Tells this cut from any other of the same step. */
export function doubtOf(visit: Visit, reason: string, attempt: string): KeyUpdate {
  const { machine, thread, frame } = visit;
  const item = enclosingClaim(machine, thread);
  const hold = holdFor(visit, `${machine.state.facts.chain}/${attempt}`);
  noteScene(visit, hold.token);
  const under = item && { store: item.ref.store, generation: item.generation };
  const ref = frame.key?.ref ?? unusedKey(visit, keyByLabel(visit));
  return { ref, change: { kind: 'doubt', hold, reason, under, words: wordsAt(visit, ref) } };
}

/** Ends a step without `once` that failed, and may have acted. */
export function afterCutOff(visit: Visit, { doubt, message, status, output }: StepFailure): Move {
  const { machine, thread, frame } = visit;
  const { state } = machine;
  const isHandled = doubt === 'timeout' && hasHandler(visit);
  if (isHandled || isInNotice(machine, thread)) {
    warn(machine, `Step "${frame.path}" was cut off, and may have acted.`);
  }
  const error: Move = { exit: { kind: 'error', message, status, output, permanent: true } };
  if (isInNotice(machine, thread)) return error;

  const reason = namingItem(visit, message);
  const update = doubtOf(visit, reason, nextId(thread));
  state.cutOff ??= {};
  state.cutOff[frame.path] = isHandled ? update : { ref: update.ref };
  keepKey(visit, update.ref);
  noteAct(visit, { key: update.ref });
  if (isHandled) return error;
  addChore(thread, { kind: 'key', ...update });
  if (output !== undefined) state.interim = output;
  return reportUnknown(visit, update.ref, `${reason}\n${HARMLESS_ADVICE}`);
}

/** Reports a part of a step, such as an agent's tool call, that was cut off. The step itself goes on. */
export function noteUnknownPart(visit: Visit, path: string, reason: string): void {
  const { machine, thread, frame } = visit;
  if (isInNotice(machine, thread)) {
    warn(machine, reason);
    return;
  }
  const { ref, change } = doubtOf({ ...visit, frame: { ...frame, path } }, reason, nextId(thread));
  addChore(thread, { kind: 'key', ref, change });
  keepInSight(visit, ref);
  const [done, notDone] = [resolveCommand(ref, '--done'), resolveCommand(ref, '--not-done')];
  keepDoubt(visit, `${reason} Look at what it did, then settle it with \`${done}\` or \`${notDone}\`.`, [ref]);
}

/** Ahead of a step without `once`: if it was cut off before, asks the ledger what has become of that. */
export function lookUpCutOff(visit: Visit): Move | undefined {
  const { machine, thread, frame } = visit;
  if (frame.key?.isFree || machine.plan.version === 1) return undefined;
  const { cutOff = {} } = machine.state;
  const own = Object.hasOwn(cutOff, frame.path) ? cutOff[frame.path] : undefined;
  const ref = own?.ref ?? earlierKey(visit)?.ref;
  if (!ref) return undefined;
  if (own?.change) addChore(thread, { kind: 'key', ref, change: own.change });
  frame.key = { ref };
  return { wait: { kind: 'peek', refs: [ref] } };
}

export function afterLookUp(visit: Visit, [entry]: KeyEntry[]): Move {
  const { machine, thread, frame } = visit;
  if (!entry) throw new Error(`Step ${frame.path} got no key.`);
  const { ref } = entry;
  // To name the very step in `--from` is to say that it did not happen.
  const isOverruled = entry.state === 'unknown' && machine.state.inheritance?.from === frame.path;
  if (isOverruled) addChore(thread, { kind: 'key', ref, change: { kind: 'resolve', to: { state: 'free' } } });
  if (isOverruled || entry.state === 'free') {
    noteSettled(visit, ref);
    frame.key = { ref, isFree: true };
    return { restart: true };
  }
  keepKey(visit, ref);
  noteAct(visit, { key: ref });
  if (entry.state !== 'done') {
    const again = shellCommand('pawl', 'retry', machine.state.facts.runId, '--from', frame.path);
    return reportUnknown(
      visit,
      ref,
      `${entry.state === 'unknown' ? entry.reason : ''}\n\`${again}\` runs it again too.`,
    );
  }
  noteSettled(visit, ref);
  frame.reused = true;
  log(visit, 'skipped', 'settled as done; going on past it');
  return { value: entry.receipt };
}

/** Ends the step, and with it its item or run, as unknown. */
export function reportUnknown(visit: Visit, ref: KeyRef, cause: string, step = visit.frame.path): Move {
  const message = `It is unknown whether step "${step}" acted, so it was not repeated. ${adviceOn(visit, ref)}\n${cause}`;
  keepInSight(visit, ref);
  addTrouble(visit, { reason: 'unknown-effect', message });
  keepItemOpen(visit, 'unknown');
  log(visit, 'failed', message);
  return { exit: { kind: 'unknown', message } };
}

export function keepInSight({ machine, thread, frame }: Visit, ref: KeyRef): void {
  if (frame.path.includes('[')) machine.itemNotes.push({ kind: 'doubt', label: frame.path, ref });
  const claim = enclosingClaim(machine, thread);
  machine.state.unsettled = including(machine.state.unsettled, [ref]);
  if (claim && machine.plan.version > 1) claim.doubts = including(claim.doubts ?? [], [ref]);
}

export function noteSettled({ machine, thread }: Visit, ref: KeyRef): void {
  const claim = enclosingClaim(machine, thread);
  machine.state.unsettled = without(machine.state.unsettled, [ref]);
  const { inheritance } = machine.state;
  if (inheritance?.unknown) inheritance.unknown = without(inheritance.unknown, [ref]);
  if (claim?.heldBy) claim.heldBy = without(claim.heldBy, [ref]);
}

/** At the end of a retry. An edit may have kept it from coming to a step whose effect is still unknown. */
export function reportUnreached({ state }: Machine): void {
  for (const ref of state.inheritance?.unknown ?? []) {
    if (without([ref], state.unsettled).length === 0) continue;
    const message = `It is still unknown whether step "${ref.path ?? ref.key}" of an earlier run acted. Look, then settle it with \`${resolveCommand(ref, '--done')}\` or \`--not-done\`.`;
    state.unsettled.push(ref);
    state.troubles.push({ reason: 'unknown-effect', message });
    state.troubleCount++;
  }
}

/** Ends a step that is about to act, if an item that it is in still has an unknown effect. */
export function endIfItemHeld(visit: Visit): Move | undefined {
  const [ref] = lineage(visit.machine, visit.thread).flatMap(({ claim }) => claim?.heldBy ?? []);
  return ref && reportUnknown(visit, ref, `So "${visit.frame.path}" was not run.`, ref.path ?? ref.key);
}

function adviceOn(visit: Visit, ref: KeyRef): string {
  const [done, notDone] = [resolveCommand(ref, '--done', '--retry'), resolveCommand(ref, '--not-done', '--retry')];
  const receipt =
    visit.frame.item || nodeOf(visit).id === undefined
      ? ''
      : ' If later steps use its value, add `--receipt JSON` to the first.';
  const settle = `Look, then settle it: \`${done}\` goes on past it, and \`${notDone}\` runs it again.${receipt}`;
  if (enclosingClaim(visit.machine, visit.thread)) return `${settle} Until then its item is held.`;
  if (ref.path === undefined) return `${settle} Until then no run repeats it.`;
  const dedup =
    itemOf(visit) === undefined ? '' : ' To have each item done once over all runs, give the "each" a "dedup".';
  if (isExecutor(visit)) return `${settle} Until then no new run starts.`;
  return `${settle} Until then a start by hand with the same config and input is refused. Any new run, such as a schedule's next, starts from the top and does every step anew.${dedup}`;
}

/** Without a `dedup` key, only the item itself tells a person what to look for at the site. */
export function namingItem(visit: Visit, reason: string): string {
  const item = enclosingClaim(visit.machine, visit.thread) ? undefined : itemOf(visit);
  return item === undefined
    ? reason
    : `For ${clip(JSON.stringify(showEnvMarks(item, visit.machine.plan.env)), ITEM_CHARS)}: ${reason}`;
}

/** What a key that is made here keeps of its `dedup` item, or else of the item of the nearest loop. */
export function wordsAt(visit: Visit, { key }: KeyRef): string | undefined {
  const thread = lineage(visit.machine, visit.thread).find(({ stack }) => stack[0]?.item?.claim) ?? visit.thread;
  return wordsForKey(itemOf({ ...visit, thread }) ?? null, key);
}

function itemOf({ machine, thread }: Visit): Value | undefined {
  const { scope, stack: [frame] = [] } = lineage(machine, thread).find(({ role }) => role === 'item') ?? {};
  const loop = frame && loopOf(nodeOf({ machine, frame }));
  return loop && scope?.names[loop.as];
}

function isExecutor(visit: Visit): boolean {
  const node = nodeOf(visit);
  return node.kind === 'do' && node.activity === 'executor';
}

/** Whether an `onError` would take an error of this step. One outside its item would not, nor is a model one. */
function hasHandler({ machine, thread, frame: own }: Visit): boolean {
  for (const frame of lineage(machine, thread).flatMap(({ stack }) => stack.toReversed())) {
    if (frame.item || (frame.agent && frame !== own)) return false;
    if (nodeOf({ machine, frame }).onError !== undefined && !frame.handling) return true;
  }
  return false;
}

/** Ends any step whose call to the ledger failed for good. What it holds is given up when the run closes. */
export function ledgerFailed(visit: Visit, { message, inDoubt }: { message: string; inDoubt?: KeyRef }): Move {
  const { state } = visit.machine;
  const confirmed = visit.frame.activity?.once?.confirmed;
  if (confirmed && inDoubt?.store !== visit.frame.activity?.once?.ref.store) return { value: confirmed.receipt };
  if (inDoubt) {
    const doubt = `Step "${visit.frame.path}" may have acted, but the ledger could not record how it ended. ${message}`;
    state.unsettled = including(state.unsettled, [inDoubt]);
    addTrouble(visit, { reason: 'unknown-effect', message: doubt });
    keepItemOpen(visit, 'unknown');
    return { exit: { kind: 'unknown', message: doubt } };
  }
  if (state.stop === 'now') return { exit: { kind: 'stopped' } };
  return { exit: { kind: 'error', message: `The ledger cannot be used. ${message}`, permanent: true } };
}
