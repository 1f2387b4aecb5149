import { condition, makeContinueAsNewFunc, uuid4, workflowInfo } from '@temporalio/workflow';
import { datedRunId, MEMO_KEY } from '../../protocol/names.ts';
import { type DaemonInput, type DaemonState, SKIPPED_WHEN } from '../../protocol/starters.ts';
import { engine } from '../activities.ts';
import { publish } from '../keeper.ts';
import { ChildRuns } from './child-runs.ts';

/** Runs a workflow again and again. Each cycle has a history of its own, so nothing grows. */
export function daemon({ id, input, state: before }: DaemonInput): Promise<void> {
  return ChildRuns.within(async (runs) => {
    const { intervalMs } = before;
    const runId = datedRunId(id, uuid4());
    await engine.passLaunchOn(workflowInfo().workflowId, runId);
    const last = await runs.run(
      id,
      runId,
      { ...input, due: true },
      {
        leaveAt: ['items'],
        onStart: () => publish({ ...before, runId } satisfies DaemonState),
      },
    );
    const state: DaemonState = { intervalMs, cycles: before.cycles + 1, last };
    if (runs.stopping || last.skipped === SKIPPED_WHEN.stopped) return publish(state);

    publish({ ...state, nextRunAt: new Date(Date.now() + intervalMs).toISOString() } satisfies DaemonState);
    await condition(() => runs.stopping, intervalMs);
    if (runs.stopping) return publish(state);
    await makeContinueAsNewFunc<typeof daemon>({ memo: { [MEMO_KEY]: state } })({ id, input, state });
  });
}
