import type { BatchInput, BatchItem } from '../../protocol/starters.ts';
import { publish } from '../keeper.ts';
import { ChildRuns } from './child-runs.ts';

/** Runs each queue's workflows in order, however the one before went, and the queues side by side. */
export function batch({ queues, state }: BatchInput): Promise<void> {
  return ChildRuns.within(async (runs) => {
    async function workThrough(queue: BatchItem[]): Promise<void> {
      for (const { id, platform, runId, input } of queue) {
        const outcome = await runs.run(id, runId, input, {
          // Daily workflows have nothing to do with each other, but the order of `orchestrate` is a promise.
          leaveAt: input.due ? ['items', 'person'] : [],
          onStart() {
            state.running.push({ id, runId });
            publish(state);
          },
        });
        state.running = state.running.filter((run) => run.runId !== runId);
        state.results.push({ id, platform, ...outcome });
        publish(state);
      }
    }
    await Promise.all(queues.map(workThrough));
  });
}
