import { workflowInfo } from '@temporalio/workflow';
import { slotRunId } from '../../protocol/names.ts';
import type { RunOutcome } from '../../protocol/starters.ts';
import { ChildRuns } from './child-runs.ts';

/**
 * One slot of a definition's schedule. Temporal skips the slots that come while this is open, so it ends as soon as
 * its run is no longer in their way.
 */
export function slot(id: string): Promise<RunOutcome> {
  return ChildRuns.within((runs) => runs.run(id, slotRunId(workflowInfo().workflowId), {}, { leaveAt: ['items'] }));
}
