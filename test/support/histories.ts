import type { Client } from '@temporalio/client';

/** The events of each execution of a workflow, oldest first, as the server holds them: references are not resolved. */
export async function rawHistories(client: Client, workflowId: string): Promise<any[][]> {
  const { namespace } = client.options;
  const histories = [];
  let runId = (await client.workflow.getHandle(workflowId).describe()).raw.workflowExecutionInfo?.firstRunId;
  while (runId) {
    const events: any[] = [];
    let nextPageToken: Uint8Array | undefined;
    do {
      const execution = { workflowId, runId };
      const page = await client.workflowService.getWorkflowExecutionHistory({ namespace, execution, nextPageToken });
      events.push(...page.history!.events!);
      nextPageToken = page.nextPageToken;
    } while (nextPageToken?.length);
    histories.push(events);
    runId = events.at(-1).workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
  }
  return histories;
}

/** Every string in these events, and every payload decoded as text. */
export function textsIn(part: unknown): string[] {
  if (typeof part === 'string') return [part];
  if (part instanceof Uint8Array) return [Buffer.from(part).toString()];
  return typeof part === 'object' && part !== null ? Object.values(part).flatMap(textsIn) : [];
}
