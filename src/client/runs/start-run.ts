import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import {
  WithStartWorkflowOperation,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
} from '@temporalio/client';
import type { Plan } from '../../plan/plan.ts';
import { misspeltSetting } from '../../plan/settings.ts';
import { loadPlan } from '../../project/catalog/catalog.ts';
import { logFile, type Project } from '../../project/folder/project.ts';
import { variablesIn } from '../../project/folder/variable-kinds.ts';
import { handOverLaunch, recallDirectory } from '../../project/supervisor/launch-context.ts';
import type { Launch } from '../../project/supervisor/messages.ts';
import { requireStandIn } from '../../project/supervisor/practice.ts';
import { isDisconnection, isOutage } from '../../project/temporal/outage.ts';
import { awaitRecord, executionsOf, refusalIn } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { clip } from '../../protocol/clip.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import { RUN_QUEUE, runStamp, WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names.ts';
import { INPUT_QUERY, type RetryRequest, retryRunId } from '../../protocol/retry.ts';
import { ADMISSION_UPDATE, type Admission, type Refusal, type RunInput } from '../../protocol/run.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { fileForWorker, findEntry, localName, lookUpDefinition, withAbsoluteFile } from '../definitions/definitions.ts';
import type { Session } from '../session.ts';
import type { StartedRun, StartOptions } from '../types.ts';
import { findRun, isOpen, noSuchRun, requireRun } from './find-run.ts';
import { preparePractice } from './practice.ts';

const MAX_KEY_BYTES = 500;

export async function startRun(
  session: Session,
  workflow: string,
  options: StartOptions,
  retry?: RetryRequest,
): Promise<StartedRun> {
  const { project } = session;
  const { plan, file } = planToStart(project, await localName(project, workflow), options);
  const { id } = plan;
  const { config, unset, input, dryRun, practice, fresh, budget } = options;
  if (fresh && !practice) throw new PawlError('usage', '--fresh empties the practice sites, so it needs --practice.');
  checkKey(options.key);
  if (!retry) checkSettings(plan, Object.keys(config ?? {}));
  if (practice) requireStandIn(plan);
  const sites = practice ? await preparePractice(session, fresh) : undefined;
  const runId = retry ? retryRunId(retry.runId) : runIdFor(id, options, sites?.realm);
  const runInput = { config, unset, input, dryRun, practice, budget, agent: options.agent, file, retry };

  return session.use(async (temporal) => {
    const earlier = await findRun(temporal, runId);
    const joins = earlier !== undefined && (await refusalOf(temporal, earlier)) === undefined;
    if (!joins) await handOverLaunch(project, runId, launchOf(options));
    if (!joins || isOpen(earlier)) {
      const admission = await seekAdmission(project, temporal, { id, runId, runInput, afresh: !!earlier && !joins });
      if (!admission.admitted) throw new PawlError(admission.code, admission.message);
    }
    const joined = joins && options.key !== undefined;
    return { id, runId, ...(joined && { joined }), ...(sites && { practiceSites: sites.index }) };
  });
}

/** Compiles the workflow ahead of its start, so that the caller hears of its errors and warnings at once. */
export function planToStart(project: Project, workflow: string, { onWarning }: Pick<StartOptions, 'onWarning'>) {
  const entry = findEntry(project, workflow);
  const plan = loadPlan(project, entry, (warning) => onWarning?.(withAbsoluteFile(project, warning)));
  return { plan, file: fileForWorker(project, entry) };
}

export function checkSettings(plan: Plan, given: string[]): void {
  const slip = misspeltSetting(plan, plan.id, given);
  if (!slip) return;
  const cause = `"${plan.id}" has no setting "${slip.key}", and would run with its default for "${slip.meant}"`;
  throw new PawlError('usage', `Nothing was started: ${cause}. Correct the name, or leave it out.`);
}

function checkKey(key: string | undefined): void {
  if (key === undefined || (key.trim() !== '' && Buffer.byteLength(key) <= MAX_KEY_BYTES)) return;
  throw new PawlError('usage', `A run's key must be text of 1 to ${MAX_KEY_BYTES} bytes, such as an order number.`);
}

function runIdFor(id: string, { key, dryRun, stamp }: StartOptions, realm?: string): string {
  if (key === undefined) return `${id}/${stamp ?? runStamp(randomUUID())}`;
  // A dry or practice run gets an id of its own, or the real run with that key would join it and do nothing.
  return [`${id}/${key}`, realm, dryRun && 'dry-run'].filter(Boolean).join('+');
}

export function launchOf({ env = process.env, cwd = '.' }: Pick<StartOptions, 'env' | 'cwd'>): Launch {
  return { env: variablesIn(env), cwd: resolve(cwd) };
}

interface Start {
  id: string;
  runId: string;
  runInput: RunInput;
  /** The run id was used by a start that was refused. */
  afresh: boolean;
}

export async function seekAdmission(project: Project, temporal: Temporal, start: Start): Promise<Admission> {
  const { id, runId, runInput, afresh } = start;
  const startWorkflowOperation = new WithStartWorkflowOperation(id, {
    workflowId: runId,
    taskQueue: RUN_QUEUE,
    args: [runInput],
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    workflowIdConflictPolicy: 'USE_EXISTING',
    workflowIdReusePolicy: afresh ? 'ALLOW_DUPLICATE_FAILED_ONLY' : 'REJECT_DUPLICATE',
  });
  try {
    return await temporal.client.workflow.executeUpdateWithStart(ADMISSION_UPDATE, { startWorkflowOperation });
  } catch (error) {
    const closedMeanwhile = [WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError, WorkflowUpdateFailedError];
    if (isOutage(error)) throw error;
    if (!closedMeanwhile.some((type) => error instanceof type)) {
      throw (await explainStuckRun(project, temporal, runId).catch(() => undefined)) ?? error;
    }
    const refusal = await refusalOf(temporal, await requireRun(temporal, runId));
    return refusal ? { admitted: false, ...refusal } : { admitted: true };
  }
}

/** Why the run was refused; undefined if it was not. */
export async function refusalOf(temporal: Temporal, run: WorkflowExecutionDescription): Promise<Refusal | undefined> {
  if (run.status.name !== 'FAILED') return undefined;
  try {
    await temporal.client.workflow.getHandle(run.workflowId, run.runId).result();
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    return refusalIn(error);
  }
  return undefined;
}

const EVENTS_READ = 50;
const MAX_CAUSE_LENGTH = 500;

/** The error to show if the worker has failed the run's latest workflow task, which Temporal then repeats for ever. */
async function explainStuckRun(project: Project, { client, namespace }: Temporal, runId: string) {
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
    await requireRetryable(temporal, run, from);
    return { id: run.type, input: await inputOf(temporal, runId) };
  });
  // The record of a terminated run does not say so.
  if (input.dryRun) throw wasDryRun(runId);
  const cwd = launch.cwd ?? recallDirectory(session.project, runId);
  return startRun(session, input.file ?? id, { ...input, ...launch, cwd }, { runId, from });
}

/** @throws PawlError if the run is open, has been retried, or was a dry run. */
export async function requireRetryable(temporal: Temporal, run: WorkflowExecutionDescription, from?: string) {
  const runId = run.workflowId;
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
  if (!(await refusalOf(temporal, run)) && (await awaitRecord(temporal, runId)).dryRun) throw wasDryRun(runId);
}

const wasDryRun = (runId: string) =>
  new PawlError('usage', `Run ${runId} was a dry run, and left nothing to go on from.`);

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
