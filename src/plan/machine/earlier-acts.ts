import type { KeyRef } from '../../protocol/key-ref.ts';
import type { Value } from '../../protocol/value.ts';
import { channelOf, isSetAside, placeOf } from '../places.ts';
import type { DoNode } from '../plan.ts';
import { isLasting, isRemote } from '../walk.ts';
import { pinAnswers } from './answers.ts';
import { noteDraftsUsed } from './drafts.ts';
import { mustReadAfresh } from './fresh-reads.ts';
import { entryFor, file, fingerprintOf, fingerprintSansRun, givenTo, hashed } from './memory.ts';
import type { Memory, Move } from './state.ts';
import {
  enclosingClaim,
  hasItemSent,
  isAfresh,
  labelInItem,
  lineage,
  log,
  nodeOf,
  type Visit,
  warn,
} from './threads.ts';

/* Keeps a step with an effect from doing again what it did in an earlier run of its `dedup` item, or before a retry. */

/** What an earlier run knew of the step that is about to run. */
interface Recollection {
  memory: Memory;
  work: Memory['work'][string];
  hasSameInput: boolean;
  isOfItem: boolean;
}

/** Yields the move that ends the step with its earlier value, unless it is to run. */
export function earlierResult(visit: Visit, node: DoNode): Move | undefined {
  const { machine, thread, frame } = visit;
  for (const recollection of recollect(visit)) {
    const { memory, work, hasSameInput, isOfItem } = recollection;
    if (!('value' in work)) return undefined;
    delete memory.work[entryFor(work.step)];
    if (isOfItem ? itemRunsItAgain(visit, node) : retryRunsItAgain(visit, node, recollection)) continue;
    Object.assign(frame, { reused: true, onlyRead: work.onlyRead });
    const claim = enclosingClaim(machine, thread);
    if (claim && node.id !== undefined && !node.once) claim.reused = [...(claim.reused ?? []), node.id];
    log(visit, 'skipped', 'finished before; using its value');
    if (!hasSameInput)
      warn(machine, `Step "${frame.path}" has another input now, but has acted and was not run again.`);
    return { value: work.value };
  }
  return undefined;
}

/** An item repeats a finished step only if the user has since marked it harmless, or names it in `--from`. */
function itemRunsItAgain({ machine, frame }: Visit, node: DoNode): boolean {
  return node.repeat === 'harmless' || [node.name, frame.path].includes(machine.state.inheritance?.from ?? '');
}

function retryRunsItAgain(visit: Visit, node: DoNode, { work, hasSameInput }: Recollection): boolean {
  const onlyRead = 'value' in work && work.onlyRead;
  const mayRepeat = onlyRead || ('value' in work && work.restsOnGuess);
  if (isAfresh(visit) || (mayRepeat && mustReadAfresh(visit, node, work))) return true;
  if (hasSameInput) return false;
  // After a fresh read, a changed input is the world's doing and not an edit, so it is no reason to act twice. Nor is an
  // item sent twice because it was corrected.
  const hasReread = lineage(visit.machine, visit.thread).some(({ hasReread }) => hasReread);
  if (isLasting(node) && !onlyRead && (hasReread || (isRemote(node) && hasItemSent(visit)))) return false;
  log(visit, 'note', 'Its input has changed, so it is run again.');
  return true;
}

/** The key under which the step acted, or may have. Within a `dedup` item, another input makes it no other effect. */
export function earlierKey(visit: Visit): { ref: KeyRef; isSameEffect: boolean } | undefined {
  const [{ work, hasSameInput, isOfItem } = {}] = recollect(visit);
  return work && 'key' in work ? { ref: work.key, isSameEffect: Boolean(hasSameInput || isOfItem) } : undefined;
}

/** The item's own memory comes first, since it outlasts the run. */
function recollect(visit: Visit): Recollection[] {
  const { machine, thread, frame } = visit;
  const claim = enclosingClaim(machine, thread);
  const sources = [
    { memory: claim?.memory, label: labelInItem(visit), isOfItem: true },
    { memory: machine.state.inheritance, label: frame.path, isOfItem: false },
  ];
  return sources.flatMap(({ memory, label, isOfItem }) => {
    const found = memory && find(visit, memory, label);
    return found ? [{ ...found, memory, isOfItem }] : [];
  });
}

/** Finds the step's earlier work by its label or, if the input is the same, among the work of steps and items that no longer exist. */
function find(visit: Visit, memory: Memory, label: string): Pick<Recollection, 'work' | 'hasSameInput'> | undefined {
  const own = memory.work[entryFor(label)];
  if (!own && memory.strays.length === 0) return undefined;
  const given = givenTo(visit);
  const [fingerprint, sansRun] = [fingerprintOf(visit.machine, given), fingerprintSansRun(visit.machine, given)];
  const isSame = (work: Recollection['work']) => work.fingerprint === fingerprint || work.sansRun === sansRun;
  if (own && isSame(own)) return { work: own, hasSameInput: true };

  const node = nodeOf(visit);
  const isAlike = (work: Recollection['work']) => {
    if (node.kind !== 'do') return false;
    if (isSetAside(work)) return work.channel === undefined || work.channel === channelOf(node);
    // The work is another item's. A fixed input is the same for all, and a written key says by itself whose it is.
    const hasWrittenKey = 'key' in work && work.key.path === undefined;
    return placeOf(work.step) === placeOf(label) && !node.hasFixedInput && !hasWrittenKey;
  };
  const stray = memory.strays.map((entry) => memory.work[entry]).find((work) => work && isSame(work) && isAlike(work));
  if (!stray) return own && { work: own, hasSameInput: false };
  delete memory.work[entryFor(stray.step)];
  const work = { ...stray, step: label, channel: undefined };
  file(memory, work);
  return { work, hasSameInput: true };
}

/** Notes in the enclosing `dedup` item that the step has acted, or may have, with its value or its key. */
export function noteAct(visit: Visit, outcome?: { value: Value } | { key: KeyRef }): void {
  const { machine, thread } = visit;
  const claim = enclosingClaim(machine, thread);
  if (!claim) return;
  if (outcome && machine.plan.version > 1) {
    claim.work ??= [];
    claim.work.push(hashed(machine, { step: labelInItem(visit), given: givenTo(visit), ...outcome }));
  }
  noteDraftsUsed(visit);
  pinAnswers(visit);
}
