import { isUnusedExample } from '../client/definitions/unused-example.ts';
import type { RecentRun, WorkflowStatus } from '../client/index.ts';

export type ListedWorkflow = ReturnType<typeof toListed>;

/** A status without what the home page does not show, since the page asks for all of them every few seconds. */
export function toListed(workflow: WorkflowStatus) {
  const { definition: _, browsers: __, state, ...status } = workflow;
  const { lastRun, history } = state;
  return {
    ...status,
    status: state.status,
    unusedExample: isUnusedExample(workflow),
    runCount: state.runCount,
    quietRuns: state.quietRuns ?? 0,
    lastRun: lastRun && { ...outcome(lastRun), reason: lastRun.reason, error: lastRun.error },
    outcomes: history.slice(-12).map(outcome),
  };
}

function outcome({ runId, status, finishedAt, dryRun, practice }: RecentRun) {
  return { runId, status, finishedAt, dryRun, practice };
}

const FRESH_MS = 2000;

/** Lets a read begin ahead of the call that asks for it. That call must come soon, and only the first is given it. */
export function withHeadStart<T>(read: () => Promise<T>) {
  let early: { at: number; result: Promise<T> } | undefined;
  return {
    begin(): void {
      early = { at: Date.now(), result: read() };
      early.result.catch(() => {});
    },
    read(): Promise<T> {
      const taken = early;
      early = undefined;
      return taken && Date.now() - taken.at < FRESH_MS ? taken.result : read();
    },
  };
}
