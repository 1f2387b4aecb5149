import { isDisconnection, isOutage } from '../../project/temporal/outage.ts';
import { answeringExecutions, describeRun, executionsOf } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { SCENE_QUERY, type StagedScene } from '../../protocol/activity-types.ts';
import type { Hold } from '../../protocol/ledger.ts';

/** Asks the run that made this hold how its step stood. Undefined if that run is gone, or cannot be replayed. */
export async function readScene(temporal: Temporal, hold: Hold | undefined): Promise<StagedScene | undefined> {
  if (!hold || !(await describeRun(temporal, hold.owner))) return undefined;
  const { runId } = hold.owner;
  try {
    for (const execution of answeringExecutions(await executionsOf(temporal, runId)).toReversed()) {
      const handle = temporal.client.workflow.getHandle(runId, execution);
      const scene = await handle.query<StagedScene | null, [string]>(SCENE_QUERY, hold.token);
      if (scene) return scene;
    }
  } catch (error) {
    // A person can still settle a doubt whose run tells nothing.
    if (isOutage(error) || isDisconnection(error)) throw error;
  }
  return undefined;
}
