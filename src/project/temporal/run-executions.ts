import { PawlError } from '../../protocol/errors.ts';
import { describeIfExists } from './keepers.ts';
import type { Temporal } from './temporal.ts';

/** The ids of the executions that continue-as-new has cut a run into, oldest first. */
export async function executionsOf({ client, namespace }: Temporal, runId: string) {
  const latest = await describeIfExists(client, runId);
  if (!latest) throw new PawlError('not-found', `There is no run "${runId}".`);
  const executions: string[] = [];
  for (let id: string | null | undefined = latest.runId; id; ) {
    if (id !== latest.runId && !(await describeIfExists(client, runId, id))) {
      throw new PawlError('refused', `Temporal no longer has the beginning of run ${runId}. Start a new run instead.`);
    }
    const execution: { workflowId: string; runId: string } = { workflowId: runId, runId: id };
    const { history } = await client.workflowService.getWorkflowExecutionHistory({
      namespace,
      execution,
      maximumPageSize: 1,
    });
    executions.unshift(id);
    id = history?.events?.[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId;
  }
  return { latest, executions };
}

/** The executions that can answer a query. One that was terminated before any worker saw it cannot. */
export function answeringExecutions({ latest, executions }: Awaited<ReturnType<typeof executionsOf>>): string[] {
  return executions.length > 1 && latest.historyLength <= 3 ? executions.slice(0, -1) : executions;
}
