import { stopRun } from '../control.ts';
import { definitionDetails } from '../definitions/definitions.ts';
import { flowToRun } from '../flows/flow-files.ts';
import { startRun } from '../runs/start-run.ts';
import { readProgress, waitForRun } from '../runs/watch-run.ts';
import type { Session } from '../session.ts';
import { listStatuses, readHistory, statusOf } from '../status.ts';
import { readSummary } from '../summary.ts';
import type { Problem, StartOptions, StopOptions } from '../types.ts';

/** The client's calls that a worker makes for a command. Each takes and yields JSON, and does no harm if made twice. */
export const errandsIn = (session: Session) => ({
  summary: () => readSummary(session),
  list: () => listStatuses(session),
  status: (workflow: string) => statusOf(session, workflow),
  history: (workflow: string) => readHistory(session, workflow),
  progress: (runId: string) => readProgress(session, runId),
  wait: (runId: string) => waitForRun(session, runId, {}),
  stopRun: (runId: string, options: StopOptions) => stopRun(session, runId, options),
  definition: async (workflow: string) => definitionDetails(session.project, workflow),
  flowToRun: async (workflow: string) => flowToRun(session.project, workflow),
  async start(workflow: string, options: StartOptions & { stamp: string }) {
    const warnings: Problem[] = [];
    const onWarning = (warning: Problem) => void warnings.push(warning);
    return {
      started: await startRun(session, workflow, { ...options, ...session.project.shell, onWarning }),
      warnings,
    };
  },
});

export type Errands = ReturnType<typeof errandsIn>;
