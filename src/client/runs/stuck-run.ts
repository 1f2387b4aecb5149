import { logFile, type Project } from '../../project/folder/project.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { clip } from '../../protocol/clip.ts';
import { PawlError } from '../../protocol/errors.ts';
import { shellCommand } from '../../protocol/shell-command.ts';

const EVENTS_READ = 50;
const MAX_CAUSE_LENGTH = 500;

/** The error to show if the worker has failed the run's latest workflow task, which Temporal then repeats for ever. */
export async function explainStuckRun(project: Project, { client, namespace }: Temporal, runId: string) {
  const request = { namespace, execution: { workflowId: runId }, maximumPageSize: EVENTS_READ };
  const { history } = await client.workflowService.getWorkflowExecutionHistoryReverse(request);
  const failure = history?.events?.find(
    (event) => event.workflowTaskFailedEventAttributes ?? event.workflowTaskCompletedEventAttributes,
  )?.workflowTaskFailedEventAttributes?.failure;
  if (!failure) return undefined;
  const cause = clip(failure.message ?? '', MAX_CAUSE_LENGTH);
  const advice = `See ${logFile(project, 'worker')}, and run \`pawl doctor\`.`;
  const outlook = `The run goes on once the worker can take it, unless you use \`${shellCommand('pawl', 'stop', runId)}\`.`;
  const message = `Run ${runId} is open, but the worker keeps failing on it: ${cause}\n${advice} ${outlook}`;
  return new PawlError('environment', message);
}
