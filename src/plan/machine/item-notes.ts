import type { KeyEntry } from '../../protocol/ledger.ts';
import type { ItemState, StepNote } from '../../protocol/run-item.ts';
import type { StepVisit } from '../../protocol/step-visit.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { abridge } from '../abridge.ts';
import { showEnvMarks } from '../env-refs.ts';
import { LONGEST_ITEM } from '../item-words.ts';
import type { EachItem } from '../plan.ts';
import { sentText } from '../sent-text.ts';
import { hasEffect, stepsWithin } from '../walk.ts';
import type { EachProgress, Ending, Exit, ItemRecord } from './state.ts';
import { enclosingCheck, isAside, isInNotice, isLoggingIn, lineage, nodeOf, type Visit } from './threads.ts';

/* Tells people what became of each item of a loop. The journal cannot, since an item that is passed over has no visit. */

const LONGEST_VALUE = 4000;

const STATUS_AFTER: Record<Exit['kind'], ItemState> = {
  error: 'failed',
  overdue: 'stopped',
  return: 'done',
  stopped: 'stopped',
  budget: 'stopped',
  unknown: 'unknown',
  duplicate: 'skipped',
  reconsider: 'running',
  rejected: 'rejected',
  deferred: 'deferred',
};

export const PASSED_OVER = {
  twice: 'An item ahead of it has the same key.',
  firstRun: 'A first run passes over what is there already.',
  limit: 'It is left for a later run.',
  taken: 'Another run has taken it up.',
};

export const labelOf = ({ frame }: Visit, { numbers }: Pick<EachProgress, 'numbers'>, index: number) =>
  `${frame.path}[${numbers?.[index] ?? index}]`;

const shown = ({ machine }: Visit, value: Value, most = LONGEST_VALUE) =>
  showEnvMarks(abridge(value, most).value, machine.plan.env);

/** Lists a loop's items, unless it only works out values, or reads on behalf of a definition that called it. */
export function listItems(visit: Visit, each: EachItem, progress: EachProgress): void {
  const { machine, thread } = visit;
  const steps = stepsWithin(machine.plan, each.body);
  const isCalled = lineage(machine, thread).some(({ stack }) => stack.some(({ callerScope }) => callerScope));
  const reads = steps.some(({ kind }) => kind === 'do' || kind === 'wait');
  if (isAside(machine, thread) || !(each.dedup || steps.some(hasEffect) || (reads && !isCalled))) return;
  progress.items.forEach(({ item, key, status, error }, index) => {
    const label = labelOf(visit, progress, index);
    const claim = key === null ? undefined : { key, store: progress.dedup?.store };
    machine.itemNotes.push({ kind: 'listed', label, item: shown(visit, item, LONGEST_ITEM), ...claim });
    if (status === 'failed') noteStatus(visit, label, 'failed', error);
    if (status === 'duplicate') noteStatus(visit, label, 'skipped', PASSED_OVER.twice);
  });
}

export function noteStatus(
  visit: Visit,
  label: string,
  status: ItemState,
  error?: string | null,
  earlierRunId?: string,
) {
  const why = error ? String(shown(visit, error)) : undefined;
  visit.machine.itemNotes.push({ kind: 'status', label, status, error: why, earlierRunId });
}

/** For an item whose key has kept it from starting, or that a retry has taken over. */
export function noteSifted(
  visit: Visit,
  label: string,
  { status }: ItemRecord,
  found?: { state?: KeyEntry['state']; runId?: string },
): void {
  if (status === 'deferred') return;
  const { retryOf } = visit.machine.state.facts;
  const by = found?.runId ?? (status === 'duplicate' ? undefined : retryOf);
  const state = status === 'duplicate' ? found?.state : status;
  if (state === 'done') noteStatus(visit, label, 'done before', null, by);
  else if (state === 'rejected') noteStatus(visit, label, 'rejected', 'It was rejected in an earlier run.', by);
  else noteStatus(visit, label, 'skipped', state === 'free' ? PASSED_OVER.firstRun : PASSED_OVER.taken, by);
}

/** Follows each entry of the journal. `ending` is given with a visit's last one. */
export function noteForItem(visit: Visit, entry: StepVisit, ending?: Ending | 'skipped'): void {
  const { machine, thread, frame } = visit;
  if (ending === 'skipped' || !frame.path.includes('[') || frame.part) return;
  // A `once` step may end while its own check is under way, and is no part of that.
  if (isInNotice(machine, thread) || enclosingCheck(machine, thread, frame) || isLoggingIn(machine, thread)) return;
  if (frame.item) noteStatus(visit, frame.path, ...statusOf(visit, ending));
  else {
    const note = stepNote(visit, entry);
    if (note) machine.itemNotes.push({ kind: 'step', label: frame.path, ...note });
  }
}

function statusOf({ thread, frame }: Visit, ending: Ending | undefined): [status: ItemState, error?: string] {
  if (!ending) return ['running'];
  if ('value' in ending) {
    if (thread.unfinished === 'unknown') return ['unknown'];
    return [thread.unfinished ? 'partial' : frame.leftOut ? 'left out' : 'done'];
  }
  const { exit } = ending;
  // The first line is advice on how to settle it, and the cause follows.
  if (exit.kind === 'unknown') return ['unknown', exit.message.replace(/^.*\n/, '')];
  if (exit.kind === 'rejected') return ['rejected', exit.forGood ? undefined : 'Nobody answered in time.'];
  if (exit.kind === 'duplicate') return ['skipped', PASSED_OVER.taken];
  return [STATUS_AFTER[exit.kind], 'message' in exit ? exit.message : undefined];
}

function stepNote(visit: Visit, entry: StepVisit): Omit<StepNote, 'kind' | 'label'> | undefined {
  const { kind, state, input = null, value = null, error } = entry;
  const node = nodeOf(visit);
  const textOf = (text: Value | undefined) => (typeof text === 'string' ? String(shown(visit, text)) : undefined);
  if (kind === 'ask') return { event: 'asks' };
  if (kind === 'approve')
    return { event: 'asks', text: textOf(isMap(value) ? value.text : isMap(input) ? input.approve : null) };
  // A read that may fail, such as that of a thumbnail, is no news about the item.
  if (visit.frame.handling && node.onError !== 'partial' && node.kind === 'do' && !hasEffect(node)) return undefined;
  const isLeaf = node.kind !== 'call' && node.kind !== 'branch' && node.kind !== 'spawn';
  if (state === 'unknown' || state === 'failed')
    return isLeaf || visit.frame.handling ? { event: 'failed', error } : undefined;
  if (!hasEffect(node) || state === 'stopped' || state === 'skipped') return undefined;
  const event = state === 'done' ? 'acted' : state === 'reused' || state === 'left out' ? state : 'begun';
  const hasReceipt = node.kind === 'do' && node.once && (state === 'done' || state === 'reused');
  return { event, text: textOf(sentText(kind, input)), receipt: hasReceipt ? shown(visit, value) : undefined };
}
