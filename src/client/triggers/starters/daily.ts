import { listDefinitions } from '../../../project/catalog/catalog.ts';
import { readDefinitionState } from '../../../project/temporal/definition-state.ts';
import { readRunMemo } from '../../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../../project/temporal/temporal.ts';
import { rehearsalOf } from '../../../protocol/run.ts';
import { SKIPPED_WHEN } from '../../../protocol/starters.ts';
import { inBatches } from '../../in-batches.ts';
import { findRun } from '../../runs/find-run.ts';
import type { Session } from '../../session.ts';
import { keptRunningBy } from '../triggers.ts';
import type { DailyWorkflow, DueOptions } from './types.ts';

export function listDaily(session: Session, { platform: only }: DueOptions): Promise<DailyWorkflow[]> {
  const daily = listDefinitions(session.project).filter(
    ({ schedule, platform }) => schedule === 'daily' && (only === undefined || platform === only),
  );
  return session.look((temporal) =>
    inBatches(daily, async ({ id, platform = null }) => {
      const skipped = temporal && (await reasonToSkip(temporal, id));
      return { id, platform, ...(skipped && { skipped }) };
    }),
  );
}

/** A run belongs to the UTC day on which it began, however long it then waited. Dry and practice runs do not count. */
async function reasonToSkip(temporal: Temporal, id: string): Promise<string | undefined> {
  const { stopped, running, history } = await readDefinitionState(temporal, id);
  if (stopped) return SKIPPED_WHEN.stopped;
  const waitOnlyInItems = await inBatches(running, async ({ runId }) => {
    const run = await findRun(temporal, runId);
    return run !== undefined && readRunMemo(run).waitingItems !== undefined;
  });
  if (waitOnlyInItems.includes(false) || (await keptRunningBy(temporal, id)).length > 0) return SKIPPED_WHEN.busy;
  const today = new Date().toISOString().slice(0, 10);
  const ran = [...history, ...running].some((run) => !rehearsalOf(run) && run.startedAt.startsWith(today));
  return ran ? 'already ran today' : undefined;
}
