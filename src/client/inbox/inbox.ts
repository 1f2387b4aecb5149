import { randomUUID } from 'node:crypto';
import { ApplicationFailure, WorkflowNotFoundError, WorkflowUpdateFailedError } from '@temporalio/client';
import { leftRepairs } from '../../project/catalog/repairs/repair-records.ts';
import { withDotEnv } from '../../project/folder/dot-env.ts';
import { variablesIn } from '../../project/folder/variable-kinds.ts';
import { readSeal, unseal } from '../../project/supervisor/seal.ts';
import { ask } from '../../project/supervisor/socket.ts';
import { readRunMemo } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import { type Answer, takesAnswer } from '../../protocol/inbox-kinds.ts';
import { INTERNAL_PREFIX, RUN_QUEUE } from '../../protocol/names.ts';
import type { AnswerFile } from '../../protocol/question-files.ts';
import { unawaited } from '../../protocol/repair.ts';
import { ANSWER_UPDATE, type InboxItem, TRY_TEXT_QUERY, UNFIT_TEXT } from '../../protocol/run.ts';
import { faultsInWords, schemaInWords } from '../../protocol/schema-words.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { inBatches } from '../in-batches.ts';
import { findRun, isOpen } from '../runs/find-run.ts';
import type { Session } from '../session.ts';
import { settleRepair, withOutcomes } from './repairs.ts';

export const OPEN_RUNS = `ExecutionStatus = "Running" AND TaskQueue = "${RUN_QUEUE}" AND WorkflowId NOT STARTS_WITH "${INTERNAL_PREFIX}"`;

/** The items that open runs wait for, and the repairs that steps have left, oldest first. */
export async function listInbox(session: Session): Promise<InboxItem[]> {
  const items = await session.look(async (temporal) => (temporal ? readInboxes(temporal) : []));
  const all = [...items, ...unawaited(leftRepairs(session.project), items)];
  return all.map(withOutcomes).sort((a, b) => a.since.localeCompare(b.since));
}

async function readInboxes(temporal: Temporal): Promise<InboxItem[]> {
  const runIds = new Set<string>();
  for await (const { workflowId } of temporal.client.workflow.list({ query: OPEN_RUNS })) runIds.add(workflowId);
  // Temporal's list lags behind, so each run in it is read afresh.
  const runs = await inBatches([...runIds], (runId) => findRun(temporal, runId));
  return runs.flatMap((run) => (run && isOpen(run) ? readRunMemo(run).inbox : []));
}

export async function settleItem(
  session: Session,
  given: string | InboxItem,
  answer: Answer,
  files: AnswerFile[] = [],
): Promise<InboxItem> {
  if (answer.kind === 'approve' && answer.text?.trim() === '') {
    throw new PawlError('usage', 'The text to approve is empty. Give some, or reject the item.');
  }
  const item = await requireItem(session, given);
  if (answer.kind === 'answer') await checkAnswer(item, answer.value);
  if (answer.kind === 'answer' && (files.length > 0 || item.files?.upload)) {
    // The run goes on as soon as it has the answer, so its files are stored first, but only if the item still waits.
    if (given === item) await requireItem(session, item.id);
    await (await import('./answer-files.ts')).storeAnswerFiles(item, files);
  }
  if (item.repair) {
    // Only what pawl itself has stored may be written to a file, and only while it waits.
    const { repair = item.repair } = given === item ? await requireItem(session, item.id) : item;
    settleRepair(session.project, { ...item, repair }, answer);
    if (repair.isLeft) return item;
  }

  // The update keeps one id, so that Temporal counts it once if it is sent again after an outage.
  const updateId = randomUUID();
  await session.use(async ({ client }) => {
    try {
      await client.workflow.getHandle(item.runId).executeUpdate(ANSWER_UPDATE, { args: [item.id, answer], updateId });
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) throw notWaiting(item.id);
      if (!(error instanceof WorkflowUpdateFailedError)) throw error;
      if (error.cause instanceof ApplicationFailure && error.cause.type === UNFIT_TEXT) {
        throw new PawlError('usage', `It was not approved, as the run would fail on this text: ${error.cause.message}`);
      }
      const code = takesAnswer(item, answer.kind) ? 'already-settled' : 'refused';
      throw new PawlError(code, messageOf(error.cause ?? error));
    }
  });
  return item;
}

/** Why approving a draft with this text would fail its run, as far as that shows before any step acts. */
export async function tryText(session: Session, { id, runId }: Pick<InboxItem, 'id' | 'runId'>, text: string) {
  const fault = await session.use(({ client }) =>
    client.workflow.getHandle(runId).query<string | null, [string, string]>(TRY_TEXT_QUERY, id, text),
  );
  return fault ?? undefined;
}

/** The item itself, or the waiting item with this id. */
async function requireItem(session: Session, given: string | InboxItem): Promise<InboxItem> {
  const item = typeof given === 'string' ? (await listInbox(session)).find(({ id }) => id === given) : given;
  if (!item) throw notWaiting(String(given));
  return item;
}

function notWaiting(id: string): PawlError {
  return new PawlError(
    'already-settled',
    `Nothing changed: no item "${id}" is waiting. It was already answered, it timed out, its run has ended, ` +
      'or the id is wrong. `pawl inbox` shows what waits.',
  );
}

async function checkAnswer({ schema }: InboxItem, value: Value): Promise<void> {
  if (!isMap(schema)) return;
  const { Ajv2020 } = await import('ajv/dist/2020.js');
  const ajv = new Ajv2020({ allErrors: true, strict: false, validateSchema: false, logger: false });
  if (ajv.validate(schema, value)) return;
  const advice = `It must be ${schemaInWords(schema)}.`;
  throw new PawlError(
    'usage',
    ['That answer does not fit.', ...faultsInWords(ajv.errors ?? [], value), advice].join(' '),
  );
}

/** Gives a waiting run the variables of its shell again. Refused unless `env`, or `.env`, has the same values. */
export async function supply(session: Session, given: string | InboxItem, env: NodeJS.ProcessEnv): Promise<InboxItem> {
  const { project } = session;
  const item = await requireItem(session, given);
  if (item.kind === 'environment') {
    const objection = await objectionTo(session, item, env);
    if (objection) throw new PawlError('refused', `Item ${item.id} still waits: ${objection}`);
    if (!(await session.use(() => ask(project, 'addShell', { env: variablesIn(env) })))) {
      throw new PawlError(
        'refused',
        `Item ${item.id} still waits: no supervisor runs here. Start one with \`pawl up\`.`,
      );
    }
  }
  return settleItem(session, item, { kind: 'environment' });
}

/** Supplies each waiting run whose values `env` has. */
export async function supplyAllThatFit(session: Session, env: NodeJS.ProcessEnv): Promise<void> {
  for (const item of await listInbox(session)) {
    if (item.kind !== 'environment') continue;
    try {
      await supply(session, item, env);
    } catch (error) {
      if (!(error instanceof PawlError && ['refused', 'already-settled'].includes(error.code))) throw error;
    }
  }
}

async function objectionTo({ project }: Session, item: InboxItem, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const seal = readSeal(project, item.runId);
  if (!seal) return `its run began on another machine. Run \`${item.command}\` there.`;
  const { variables = [] } = item;
  const settings = withDotEnv(project, {});
  const found = await unseal(seal, (name) => (variables.includes(name) ? [env[name], settings[name]] : []));
  const isSettled = (name: string) => Object.hasOwn(found, name) || (seal.lentTo && Object.hasOwn(settings, name));
  const faults = variables
    .filter((name) => !isSettled(name))
    .map((name) => (env[name] === undefined ? `${name} is not set` : `${name} has another value`));
  if (faults.length === 0) return undefined;
  return `here ${faults.join(', and ')}. Run \`${item.command}\` from a shell with the values that the run began with.`;
}
