import type { KeyRef } from '../../protocol/key-ref.ts';
import type { Sifted } from '../../protocol/ledger.ts';
import { grouped, LIMITS, megabytes } from '../../protocol/limits.ts';
import { operationsSpent } from '../expressions/cel/operations.ts';
import { ExpressionError } from '../expressions/evaluate.ts';
import { holdOf } from '../keepers/key-transitions.ts';
import type { EachItem, SpawnNode } from '../plan.ts';
import { bytesOf } from '../weigh.ts';
import { liveChildren, newJoin, readmit, spawn } from './children.ts';
import { describeError } from './ending.ts';
import { askIfFirstRun, firstRunBy, markNext, skipItem } from './first-run.ts';
import { notePassed } from './fresh-reads.ts';
import { labelOf, listItems, noteSifted, noteStatus, PASSED_OVER } from './item-notes.ts';
import { numberItems } from './item-numbers.ts';
import { keepItem, reuseItem } from './reuse.ts';
import { passTurnOn } from './shared-vars.ts';
import type { ChildEnd, EachProgress, Event, ItemRecord, Join, Move } from './state.ts';
import { addTrouble, enclosingClaim, keepItemOpen, log, threadCount, type Visit, warn } from './threads.ts';
import { computeCount, computeDuration, computeKey, computeList, computeStore } from './values.ts';
import { warnIfFormerKey } from './version-1/keys.ts';
import { loopName } from './waiting-items.ts';

const MOST_AT_ONCE = 500;
/** In a run that has this many threads, a loop runs one item at a time, so that nested loops do not multiply. */
const CROWD = 1000;
/** Every waiting item is in the run's memo; further ones start as these are settled. */
const MOST_PARKED = 100;
const KEYS_A_PEEK = 200;
/** A list of more items than this is sifted, which passes over the finished ones without reading their keys. */
const MOST_PEEKED = 50;
const KEYS_A_SIFT = 1000;
const TOO_LARGE = `Its items' values are larger than ${megabytes(LIMITS.valueBytes)} together. End each item with a "return" of less.`;

export function eachStep(visit: Visit, node: SpawnNode, each: EachItem, event: Event): Move {
  const { frame } = visit;
  if (event.kind === 'start') frame.join = { ...newJoin(visit), each: begin(visit, each) };
  const { join } = frame;
  const progress = join?.each;
  if (!join || !progress) throw new Error(`Step ${frame.path} has no items.`);
  if (event.kind === 'start') listItems(visit, each, progress);

  const reply = event.kind === 'reply' ? event.reply : undefined;
  const peeked = reply?.kind === 'peek' ? reply.entries : undefined;
  if (progress.dedup && progress.firstRun === 'unknown') {
    if (!peeked) return askIfFirstRun(visit, progress.dedup.store);
    progress.firstRun = firstRunBy(visit, peeked[0]);
  } else if (peeked) sift(visit, progress, { answers: peeked, finished: [] });
  else if (reply?.kind === 'sift') sift(visit, progress, reply.sifted);
  if (progress.dedup && progress.peeked < progress.items.length) {
    const { store } = progress.dedup;
    const keys = nextToPeek(progress).map((index) => progress.items[index]?.key ?? '');
    if (progress.isLong)
      return { wait: { kind: 'sift', request: { store, keys, runId: visit.machine.state.facts.runId } } };
    return { wait: { kind: 'peek', refs: keys.map((key): KeyRef => ({ kind: 'dedup', store, key })) } };
  }
  const marking = markNext(visit, progress);
  if (marking) return marking;

  for (const end of join.ended.splice(0)) collect(visit, progress, end);
  if (each.sharedVars) passTurnOn(visit.machine);
  readmit(visit, join, progress.concurrency);
  startItems(visit, each, join, progress);
  return liveChildren(join) > 0 ? { join: true } : conclude(visit, node, progress);
}

/** An item is `deferred` until something better is known of it. */
function begin(visit: Visit, each: EachItem): EachProgress {
  const { dedup, limit, concurrency } = each;
  const list = computeList(visit, each.items, 'each');
  if (list.length > LIMITS.items) {
    const advice = 'Split the work over several runs, or do it in a script.';
    throw new ExpressionError(
      `"each" takes at most ${grouped(LIMITS.items)} items, not ${grouped(list.length)}. ${advice}`,
    );
  }
  const items = list.map((item): ItemRecord => ({ item, key: null, status: 'deferred', value: null, error: null }));
  const progress: EachProgress = {
    items,
    peeked: 0,
    started: 0,
    bytes: 0,
    allowance: limit ? computeCount(visit, limit, 'limit', 0) : null,
    concurrency: Math.min(MOST_AT_ONCE, concurrency ? computeCount(visit, concurrency, 'concurrency', 1) : 1),
    resumed: [],
  };
  if (!dedup) return { ...progress, numbers: numberItems(visit, list, { hasDedup: false }) };
  const store = computeStore(visit, dedup.store, 'dedup.store');
  const rememberMs = dedup.remember && computeDuration(visit, dedup.remember, 'dedup.remember');
  const outer = enclosingClaim(visit.machine, visit.thread);
  if (outer) outer.hasItems = true;
  const seen = new Set<string>();
  const tooMuchWork = operationsSpent() + LIMITS.operations;
  items.forEach((record, index) => {
    if (operationsSpent() > tooMuchWork)
      throw new ExpressionError('"dedup.key" is too much work for a list this long. Simplify it.');
    try {
      record.key = computeKey(visit, dedup.key, 'dedup.key', { [each.as]: record.item, index });
      const compared = visit.machine.plan.version === 1 ? record.key : record.key.normalize();
      if (seen.has(compared)) record.status = 'duplicate';
      seen.add(compared);
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      fail(
        visit,
        record,
        labelOf(visit, progress, index),
        `Step "${visit.frame.path}" has no key for it: ${error.message}`,
      );
    }
  });
  const keys = items.map(({ key }) => key);
  // Items that wait in other runs count against `limit`, or each run of a schedule would add that many unread drafts.
  const waiting = visit.machine.state.facts.waitingItems?.[loopName(visit.frame.path, store)] ?? 0;
  const allowance = progress.allowance && Math.max(0, progress.allowance - waiting);
  return {
    ...progress,
    allowance,
    dedup: { store, rememberMs },
    isLong: (visit.machine.plan.version > 2 && items.length > MOST_PEEKED) || undefined,
    firstRun: dedup.skipsFirstRun && 'unknown',
    numbers: numberItems(visit, keys, { hasDedup: true }),
  };
}

const keysAtOnce = ({ isLong }: EachProgress) => (isLong ? KEYS_A_SIFT : KEYS_A_PEEK);

/** The positions of the next items to ask the ledger about. */
function nextToPeek(progress: EachProgress): number[] {
  const { items, peeked } = progress;
  const next = items.slice(peeked, peeked + keysAtOnce(progress));
  return next.flatMap(({ status }, at) => (status === 'deferred' ? peeked + at : []));
}

/** Drops what earlier runs have dealt with, before `limit` applies. */
function sift(visit: Visit, progress: EachProgress, { answers, finished }: Sifted): void {
  const { chain, dryRun } = visit.machine.state.facts;
  nextToPeek(progress).forEach((index, at) => {
    const [record, answer] = [progress.items[index], answers[at]];
    if (!record) return;
    const entry = typeof answer === 'number' ? undefined : answer;
    // After a crash the peek may be made again, and then sees the claims that followed it the first time.
    const hold = entry && holdOf(entry);
    const isOwn = hold?.owner.chain === chain && hold.step === labelOf(visit, progress, index);
    const isFree = entry?.state === 'free' || isOwn;
    if (entry) warnIfFormerKey(visit.machine, record.key ?? '', entry);
    // `remember` may have run out between a run and its retry.
    if ((!isFree || progress.dedup?.rememberMs !== undefined) && reuseItem(visit, record)) {
      if (progress.allowance) progress.allowance--;
    } else if (!isFree) record.status = 'duplicate';
    else if (entry?.halfway?.inDoubt && !dryRun) progress.resumed.push(index);
    else if (entry && !entry.halfway) skipItem(progress, index, entry);
    const found = typeof answer === 'number' ? finished[answer] : { state: entry?.state, runId: hold?.owner.runId };
    noteSifted(visit, labelOf(visit, progress, index), record, found);
  });
  progress.peeked += keysAtOnce(progress);
}

function startItems(visit: Visit, each: EachItem, join: Join, progress: EachProgress): void {
  const { frame } = visit;
  const room = Math.max(1, join.active.length + CROWD - threadCount(visit.machine));
  const slots = Math.min(progress.concurrency, room);
  while (!progress.exit && join.active.length < slots && join.parked < MOST_PARKED) {
    const index = progress.started;
    const record = progress.items[index];
    if (!record) return;
    const counts = !progress.resumed.includes(index);
    const barred = counts && (progress.closed || progress.allowance === 0);
    // A running item may yet lose its key to another run, and hand its share of the limit back.
    if (barred && !progress.closed && progress.dedup && liveChildren(join) > 0) return;
    progress.started++;
    if (record.status !== 'deferred') continue;
    if (barred) {
      noteStatus(visit, labelOf(visit, progress, index), 'deferred', PASSED_OVER.limit);
      // A later run would take it up, but only if it gets into this loop again.
      if (progress.dedup) keepItemOpen(visit, 'undone');
      continue;
    }
    if (counts && progress.allowance !== null) progress.allowance--;
    const path = labelOf(visit, progress, index);
    const claim = progress.dedup && record.key !== null ? { ...progress.dedup, key: record.key } : undefined;
    if (claim) visit.machine.state.hasFound = true;
    const stack = [{ node: frame.node, path, attempt: 1, interruptions: 0, item: { claim } }];
    const names = { [each.as]: record.item, index };
    spawn(visit, join, { role: 'item', index, path: `${path}.`, names, stack }, { kind: 'start' });
  }
}

function collect(visit: Visit, progress: EachProgress, { index, ending, leftOut }: ChildEnd): void {
  const record = progress.items[index];
  if (!record) return;
  if ('value' in ending) {
    record.status = 'done';
    record.value = ending.value;
    if (leftOut) {
      if (visit.machine.plan.version > 1) record.leftOut = true;
      progress.leftOut = (progress.leftOut ?? 0) + 1;
    }
    keepItem(visit, record);
    progress.bytes += bytesOf(ending.value);
    if (progress.bytes > LIMITS.valueBytes) progress.exit ??= { kind: 'error', message: TOO_LARGE, permanent: true };
    return;
  }
  const { exit } = ending;
  switch (exit.kind) {
    case 'error':
      fail(visit, record, labelOf(visit, progress, index), describeError(exit));
      return;
    case 'duplicate':
      record.status = 'duplicate';
      if (progress.allowance !== null && !progress.resumed.includes(index)) progress.allowance++;
      return;
    case 'unknown':
    case 'rejected':
      record.status = exit.kind;
      record.error = exit.message;
      keepItem(visit, record);
      if (exit.kind === 'rejected' && !exit.forGood) keepItemOpen(visit, 'undone');
      return;
    case 'deferred':
      record.error = exit.message;
      if (exit.rest) progress.closed = true;
      keepItemOpen(visit, 'undone');
      warn(visit.machine, exit.message);
      return;
    default:
      progress.exit ??= exit;
  }
}

function fail(visit: Visit, record: ItemRecord, label: string, error: string): void {
  record.status = 'failed';
  record.error = error;
  const key = record.key === null ? '' : ` (${record.key.slice(0, 200)})`;
  addTrouble(visit, { reason: 'items', message: `Item ${label}${key} failed. ${error}` });
  keepItemOpen(visit, 'undone');
}

function conclude(visit: Visit, node: SpawnNode, { items, exit, leftOut = 0 }: EachProgress): Move {
  if (node.id !== undefined) visit.thread.scope.items[node.id] = items;
  if (exit) return { exit };
  const tally = new Map<string, number>();
  for (const { status } of items) tally.set(status, (tally.get(status) ?? 0) + 1);
  // To expressions such an item is done, so that a dry run goes on to rehearse what follows from it.
  if (leftOut > 0) tally.set('done', (tally.get('done') ?? 0) - leftOut).set('left out', leftOut);
  if (tally.get('done') === 0) tally.delete('done');
  const event = tally.has('failed') || tally.has('unknown') ? 'warning' : leftOut > 0 ? 'skipped' : 'finished';
  if (!['failed', 'unknown', 'deferred'].some((status) => tally.has(status))) notePassed(visit);
  log(visit, event, [...tally].map(([status, count]) => `${count} ${status}`).join(', ') || 'no items');
  return { value: items.filter(({ status }) => status === 'done').map(({ value }) => value) };
}
