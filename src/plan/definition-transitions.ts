import type { DefinitionChange, DefinitionMemo, ListedRecord, RunRef } from '../protocol/definition.ts';
import type { RunRecord } from '../protocol/run.ts';
import { without } from './key-transitions.ts';

const HISTORY_LENGTH = 30;
const LISTED_OUTPUT_CHARS = 2000;
const LISTED_ERROR_CHARS = 2000;

export const isOpenRun = (memo: DefinitionMemo, run: RunRef) => memo.running.some(({ chain }) => chain === run.chain);

/** What is known of a definition after a change. A change that does not apply yields the same memo. */
export function applyDefinitionChange(memo: DefinitionMemo, change: DefinitionChange): DefinitionMemo {
  switch (change.kind) {
    case 'admit': {
      const full = change.concurrency !== null && memo.running.length >= change.concurrency;
      if (memo.stopped || full || isOpenRun(memo, change.run)) return memo;
      return { ...memo, running: [...memo.running, change.run] };
    }
    case 'stopping':
      return {
        ...memo,
        running: memo.running.map((run) => (run.chain === change.run.chain ? { ...run, stopping: true } : run)),
      };
    case 'finish':
      if (!isOpenRun(memo, change.run)) return memo;
      return {
        stopped: memo.stopped,
        running: memo.running.filter(({ chain }) => chain !== change.run.chain),
        runCount: memo.runCount + 1,
        history: [...memo.history, listed(change.record)].slice(-HISTORY_LENGTH),
        unsettled: [...without(memo.unsettled, change.unsettled), ...change.unsettled],
      };
    case 'settled':
      return { ...memo, unsettled: without(memo.unsettled, change.keys) };
    case 'stop':
      return { ...memo, stopped: true };
    case 'reset':
      return { ...memo, stopped: false };
  }
}

function listed(record: RunRecord): ListedRecord {
  const short = { ...record, error: record.error?.slice(0, LISTED_ERROR_CHARS) };
  const small = JSON.stringify(record.output).length <= LISTED_OUTPUT_CHARS;
  return small ? short : { ...short, output: null, outputOmitted: true };
}

/** Whether a run's output is what later runs see as `previous`. */
export function setsPrevious({ status, dryRun, practice, deferred }: RunRecord): boolean {
  return status === 'success' && !dryRun && !practice && !deferred;
}
