import { getExternalWorkflowHandle } from '@temporalio/workflow';
import { type QueueChange, type QueueMemo, TURN_SIGNAL } from '../protocol/events.ts';
import type { RunRef } from '../protocol/run-ref.ts';
import { keep, publish } from './keeper.ts';
import { Watchers } from './watchers.ts';

/** The order in which one workflow's queued runs begin. Each change copies the memo, so that has only the front. */
export function queue(seed: RunRef[]): Promise<never> {
  let runs = seed;
  const memo = (): QueueMemo => ({ length: runs.length, next: runs[0]?.runId });
  const without = (run: RunRef) => runs.filter(({ chain }) => chain !== run.chain);
  const watchers = new Watchers((closed) => become(without(closed)));

  function become(changed: RunRef[]): void {
    const [former] = runs;
    runs = changed;
    publish(memo());
    if (runs[0] !== former) callFront();
  }

  function callFront(): void {
    const [front] = runs;
    watchers.only(runs.slice(0, 1));
    if (!front) return;
    // The signal fails if that run has closed; the watcher then moves the queue on.
    getExternalWorkflowHandle(front.runId)
      .signal(TURN_SIGNAL)
      .catch(() => {});
  }

  // Temporal drops a signal that has not been sent when its sender continues as new.
  callFront();
  return keep<QueueChange, void>({
    change({ kind, run }) {
      const others = without(run);
      if (kind === 'leave') become(others);
      else if (others.length === runs.length) become([...runs, run]);
    },
    snapshot: () => ({ memo: memo(), seed: runs }),
  });
}
