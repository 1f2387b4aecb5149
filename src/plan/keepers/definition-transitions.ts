import type { DefinitionChange, DefinitionMemo, Finish, ListedRecord, PastRuns } from '../../protocol/definition.ts';
import { isSlotRunId } from '../../protocol/names.ts';
import type { RunRecord } from '../../protocol/run.ts';
import type { RunRef } from '../../protocol/run-ref.ts';
import { including, without } from './key-transitions.ts';

const HISTORY_LENGTH = 30;
const FAILED_EVENTS_KEPT = 100;
const LISTED_OUTPUT_CHARS = 2000;
const LISTED_ERROR_CHARS = 2000;

export const isOpenRun = (memo: DefinitionMemo, run: RunRef) => memo.running.some(({ chain }) => chain === run.chain);

const allBut = <Run extends RunRef>(runs: Run[], run: RunRef) => runs.filter(({ chain }) => chain !== run.chain);

/** What is known of a definition after a change. A change that does not apply yields the same memo. */
export function applyDefinitionChange(memo: DefinitionMemo, change: DefinitionChange): DefinitionMemo {
  switch (change.kind) {
    case 'admit': {
      const busy = memo.running.filter(({ chain }) => !change.idle?.includes(chain));
      const full = change.concurrency !== null && busy.length >= change.concurrency;
      if (memo.stopped || full || isOpenRun(memo, change.run)) return memo;
      return { ...memo, running: [...memo.running, change.run] };
    }
    case 'withdraw':
      return { ...memo, running: allBut(memo.running, change.run) };
    case 'examined':
      return {
        ...memo,
        unexamined: allBut(memo.unexamined ?? [], change.run),
        unsettled: including(memo.unsettled, change.unsettled),
      };
    case 'refuse-slot':
      if (memo.refusedSlots?.last === change.runId) return memo;
      return { ...memo, refusedSlots: { count: (memo.refusedSlots?.count ?? 0) + 1, last: change.runId } };
    case 'stopping':
      return {
        ...memo,
        running: memo.running.map((run) => (run.chain === change.run.chain ? { ...run, stopping: true } : run)),
      };
    case 'finish':
      if (!isOpenRun(memo, change.run)) return memo;
      return {
        ...memo,
        running: allBut(memo.running, change.run),
        runCount: memo.runCount + 1,
        ...countedEvent(memo, change.run),
        ...withFailedEvents(memo, change),
        ...(change.found === 'news' && { newsAt: later(memo.newsAt, change.record.startedAt) }),
        ...recorded(memo, change),
        unsettled: including(memo.unsettled, change.unsettled),
        unexamined: change.missed ? [...(memo.unexamined ?? []), change.run] : memo.unexamined,
      };
    case 'settled':
      return { ...memo, unsettled: without(memo.unsettled, change.keys) };
    case 'stop':
      return { ...memo, stopped: true };
    case 'import':
      return withPastRuns(memo, change);
    case 'reset':
      return { ...memo, stopped: false };
  }
}

const later = (time = '', other: string) => (time > other ? time : other);

function recorded({ history, quiet }: DefinitionMemo, { run, record, found }: Finish): Partial<DefinitionMemo> {
  if (found !== 'nothing' || !isSlotRunId(run.runId)) {
    return { history: [...history, listed(record)].slice(-HISTORY_LENGTH) };
  }
  return { quiet: { count: (quiet?.count ?? 0) + 1, last: { run, record: listed(record) }, former: quiet?.last.run } };
}

function countedEvent({ running, eventRuns }: DefinitionMemo, run: RunRef): Pick<DefinitionMemo, 'eventRuns'> {
  const kind = running.find(({ chain }) => chain === run.chain)?.event;
  return kind ? { eventRuns: { ...eventRuns, [kind]: (eventRuns?.[kind] ?? 0) + 1 } } : {};
}

/** A retry takes the place of the run that it goes on from. Whoever stopped a run knows of it already. */
function withFailedEvents(
  { running, failedEvents = [] }: DefinitionMemo,
  { run, record }: Finish,
): Pick<DefinitionMemo, 'failedEvents'> {
  const { runId, finishedAt, status, reason, retryOf, dryRun, practice } = record;
  const others = failedEvents.filter((each) => each.runId !== retryOf);
  const isForEvent =
    others.length < failedEvents.length || running.some(({ chain, event }) => chain === run.chain && event);
  if (!isForEvent || dryRun || practice || reason === 'stopped') return {};
  return {
    failedEvents: status === 'success' ? others : [...others, { runId, finishedAt }].slice(-FAILED_EVENTS_KEPT),
  };
}

/** Only the first import can stop a workflow, so that a later one does not undo a `reset`. */
function withPastRuns(memo: DefinitionMemo, { records, runCount, stopped }: PastRuns): DefinitionMemo {
  const unknown = records.filter(({ runId }) => !memo.history.some((known) => known.runId === runId));
  const history = [...memo.history, ...unknown.map(listed)]
    .sort((a, b) => Date.parse(a.finishedAt) - Date.parse(b.finishedAt))
    .slice(-HISTORY_LENGTH);
  const isFirst = memo.importedRuns === undefined;
  const added = Math.max(
    runCount - (memo.importedRuns ?? 0),
    history.filter((each) => !memo.history.includes(each)).length,
  );
  if (added === 0 && !isFirst) return memo;
  const counts = { runCount: memo.runCount + added, importedRuns: (memo.importedRuns ?? 0) + added };
  return { ...memo, ...counts, history, stopped: memo.stopped || (stopped && isFirst) };
}

function listed(record: RunRecord): ListedRecord {
  const short = { ...record, error: record.error?.slice(0, LISTED_ERROR_CHARS) };
  const small = JSON.stringify(record.output).length <= LISTED_OUTPUT_CHARS;
  return small ? short : { ...short, output: null, outputOmitted: true };
}

/** The records that a definition has, with the last quiet run's, oldest first. */
export function recordsOf({ history, quiet }: DefinitionMemo): ListedRecord[] {
  if (!quiet) return history;
  const { record } = quiet.last;
  const next = history.findIndex(({ finishedAt }) => finishedAt > record.finishedAt);
  return history.toSpliced(next < 0 ? history.length : next, 0, record);
}

/** Whether a run's output is what later runs see as `previous`. */
export function setsPrevious({ status, dryRun, practice, deferred, imported }: RunRecord): boolean {
  return status === 'success' && !dryRun && !practice && !deferred && !imported;
}
