import { recallDirectory } from '../../project/supervisor/launch-context.ts';
import { isDisconnection, isOutage } from '../../project/temporal/outage.ts';
import { executionsOf } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import { INPUT_QUERY, retryRunId } from '../../protocol/retry.ts';
import type { RunInput } from '../../protocol/run.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { lookUpDefinition } from '../definitions/definitions.ts';
import type { Session } from '../session.ts';
import type { StartedRun, StartOptions } from '../types.ts';
import { findRun, isOpen, noSuchRun } from './find-run.ts';
import { refusalOf, startRun } from './start-run.ts';

export interface RetryOptions extends Pick<StartOptions, 'env' | 'onWarning'> {
  /** Default: the earlier run's directory if it was started on this machine, else this process's. */
  cwd?: string;
  /** A step's id, or a label such as `lines[2].gist`. It and all that follows it are run again, except `once` effects. */
  from?: string;
}

export async function retryRun(session: Session, runId: string, options: RetryOptions): Promise<StartedRun> {
  const { from, ...launch } = options;
  const { id, input } = await session.use(async (temporal) => {
    const run = (await findRun(temporal, runId)) ?? notARun(session, runId);
    const latest = await latestRetry(temporal, runId);
    if (latest !== runId) {
      const again = shellCommand('pawl', 'retry', latest, ...(from === undefined ? [] : ['--from', from]));
      const advice = `So that nothing which that did is done twice, go on from there: \`${again}\`.`;
      throw new PawlError('refused', `Run ${runId} has been retried, last as ${latest}. ${advice}`);
    }
    if (isOpen(run)) {
      const stop = shellCommand('pawl', 'stop', runId);
      throw new PawlError('busy', `Run ${runId} is still open. Wait for it, or end it with \`${stop}\`.`);
    }
    return { id: run.type, input: await inputOf(temporal, runId) };
  });
  if (input.dryRun) throw new PawlError('usage', `Run ${runId} was a dry run, and left nothing to go on from.`);
  const cwd = launch.cwd ?? recallDirectory(session.project, runId);
  return startRun(session, input.file ?? id, { ...input, ...launch, cwd }, { runId, from });
}

function notARun({ project }: Session, name: string): never {
  const workflow = lookUpDefinition(project, name);
  if (workflow instanceof PawlError) noSuchRun(name);
  const history = shellCommand('pawl', 'history', workflow.id);
  throw new PawlError(
    'not-found',
    `"${name}" is a workflow, and a retry takes one of its runs. \`${history}\` lists them.`,
  );
}

export async function latestRetry(temporal: Temporal, runId: string): Promise<string> {
  const next = await findRun(temporal, retryRunId(runId));
  return next && !(await refusalOf(temporal, next)) ? latestRetry(temporal, next.workflowId) : runId;
}

async function inputOf(temporal: Temporal, runId: string): Promise<RunInput> {
  const [first] = (await executionsOf(temporal, runId)).executions;
  try {
    return (await temporal.client.workflow.getHandle(runId, first).query<RunInput | null>(INPUT_QUERY)) ?? {};
  } catch (cause) {
    if (isOutage(cause) || isDisconnection(cause)) throw cause;
    const why = messageOf(cause instanceof Error && cause.cause ? cause.cause : cause);
    throw new PawlError('refused', `Cannot read run ${runId} to retry it (${why}). Start a new run.`, { cause });
  }
}
