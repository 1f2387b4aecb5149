import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError, WorkflowUpdateFailedError } from '@temporalio/client';
import { z } from 'zod';
import type { Project } from '../../project/folder/project.ts';
import { readRunMemo } from '../../project/temporal/run-outcome.ts';
import { PawlError } from '../../protocol/errors.ts';
import { BRANCH_STEPS, type BranchStep, type FlowAnswer, type FlowStep } from '../../protocol/flow.ts';
import { EXCHANGE_UPDATE, type Exchanged, type InboxItem, type Offer } from '../../protocol/run.ts';
import { fileForWorker, lookUpDefinition } from '../definitions/definitions.ts';
import { listInbox } from '../inbox/inbox.ts';
import { findRun, isOpen, mayBeRunId } from '../runs/find-run.ts';
import { seekAdmission } from '../runs/start-run.ts';
import { waitForRun } from '../runs/watch-run.ts';
import type { Session } from '../session.ts';
import { chooseFlow, describeFlow } from './flow-files.ts';
import { stepOfItem, stepOfRecord } from './flow-steps.ts';
import type { FlowSession, OpenFlowSession, StartedFlow } from './types.ts';

/** The pause between tries while a run takes no update: before its plan is loaded, and as it continues as new. */
const RETRY_MS = 50;

const answerSchema = z.union([z.strictObject({ response: z.string() }), z.strictObject({ condition: z.boolean() })]);

/** A Flow that cannot be read is started too, and its session is at once an `error` step that says why. */
export async function startSession(session: Session, project: Project, text: string, input = ''): Promise<StartedFlow> {
  const entry = chooseFlow(project, text);
  const { id } = entry;
  const runId = randomUUID();
  const runInput = { input, config: { [BRANCH_STEPS]: true }, file: fileForWorker(project, entry) };
  const admission = await session.use((temporal) =>
    seekAdmission(project, temporal, { id, runId, runInput, afresh: false }),
  );
  if (!admission.admitted) throw new PawlError(admission.code, admission.message);
  const step = await currentStep(session, runId);
  const warnings = step.type === 'error' ? [] : describeFlow(project, entry).problems.map(({ message }) => message);
  return { session_id: runId, workflow: id, step, warnings };
}

/** Reading a step that waits takes no worker. */
export async function currentStep(session: Session, runId: string): Promise<FlowStep> {
  for (let tries = 0; ; tries++) {
    const run = (await session.look(async (temporal) => temporal && findRun(temporal, runId))) ?? noSuchSession(runId);
    const [waiting] = isOpen(run) ? readRunMemo(run).inbox : [];
    if (waiting) return requireStep(waiting);
    if (!z.uuid().safeParse(runId).success && isAnotherFormat(session.project, run.type)) noSuchSession(runId);
    if (!isOpen(run)) return lastStep(session, runId);
    if (tries > 0) await sleep(RETRY_MS);
    const { item, ended } = await exchange(session, runId);
    if (item) return requireStep(item);
    if (ended) return lastStep(session, runId);
  }
}

/** One update answers the step and brings back the next. */
export async function submit(session: Session, runId: string, given: FlowAnswer, token?: string): Promise<FlowSession> {
  const answer = answerSchema.safeParse(given).data;
  if (!answer)
    throw new PawlError('usage', 'Submit either a "response", which is text, or a true or false "condition".');
  if (!mayBeRunId(runId)) noSuchSession(runId);
  const [kind, value] = 'response' in answer ? ['dialog', answer.response] : ['logic', answer.condition];
  const offer: Offer = { value, itemId: token, where: { flowStep: [kind, 'branch'] } };

  for (;;) {
    const { taken, item, ended } = await exchange(session, runId, offer);
    const step = item ? requireStep(item) : await (ended && taken ? lastStep : currentStep)(session, runId);
    if (taken || !('step_token' in step)) return { session_id: runId, step };
    if (token !== undefined && token !== step.step_token) return { session_id: runId, step, ignored: true };
    if (step.type !== kind && step.type !== 'branch') throw wrongKind(step);
    // The run had not yet come to its step.
    await sleep(RETRY_MS);
  }
}

export async function openSessions(session: Session): Promise<OpenFlowSession[]> {
  return (await listInbox(session)).flatMap((item) => {
    const step = stepOfItem(item);
    return step ? [{ session_id: item.runId, workflow: item.workflow, since: item.since, step }] : [];
  });
}

/** A run that takes no update, as when it has ended, yields neither an item nor an end. */
function exchange(session: Session, runId: string, offer?: Offer): Promise<Exchanged> {
  // The update keeps one id, so that Temporal counts it once if it is sent again after an outage.
  const options = { args: [offer ?? null] as [Offer | null], updateId: randomUUID() };
  return session.use(async ({ client }) => {
    try {
      return await client.workflow.getHandle(runId).executeUpdate<Exchanged, [Offer | null]>(EXCHANGE_UPDATE, options);
    } catch (error) {
      if (error instanceof WorkflowNotFoundError || error instanceof WorkflowUpdateFailedError) return { taken: false };
      throw error;
    }
  });
}

const lastStep = async (session: Session, runId: string) => stepOfRecord(await waitForRun(session, runId, {}));
const requireStep = (item: InboxItem) => stepOfItem(item) ?? noSuchSession(item.runId);

function isAnotherFormat(project: Project, id: string): boolean {
  const entry = lookUpDefinition(project, id);
  return !(entry instanceof PawlError) && !entry.traits.hasComponents;
}

function wrongKind({ type, component_id }: FlowStep & { component_id: number }): PawlError {
  const takes = type === 'logic' ? 'a true or false condition' : 'a response';
  return new PawlError('usage', `Nothing changed: step ${component_id} is a ${type} step, which takes ${takes}.`);
}

function noSuchSession(id: string): never {
  throw new PawlError('not-found', `There is no Flow session "${id}". \`pawl status\` shows those that are open.`);
}

/** A session in the hands of an agent. It keeps the step's token itself, and passes `branch` steps by itself. */
export class FlowBridge implements AsyncIterable<FlowStep> {
  readonly sessionId: string;
  readonly #session: Session;
  #step: FlowStep;
  /** The decision that was passed on the way to `#step`, until the iterator has shown it. */
  #passed?: BranchStep;

  private constructor(session: Session, { session_id, step }: FlowSession) {
    this.sessionId = session_id;
    this.#session = session;
    this.#step = step;
  }

  static async at(session: Session, state: FlowSession): Promise<FlowBridge> {
    const bridge = new FlowBridge(session, state);
    await bridge.#passBranch();
    return bridge;
  }

  /** A dialog, a logic, or how the session ended. */
  currentStep(): FlowStep {
    return this.#step;
  }

  /** Whether it has ended, in an `error` too. */
  isComplete(): boolean {
    return !('step_token' in this.#step);
  }

  /** Answers a dialog, and yields the next step. */
  submitResponse(response: string): Promise<FlowStep> {
    return this.#answer({ response });
  }

  /** Answers a logic, and yields the next step. */
  submitCondition(condition: boolean): Promise<FlowStep> {
    return this.#answer({ condition });
  }

  /** Every step from the current to the last, `branch` steps too. Answer each dialog and logic before taking the next. */
  async *[Symbol.asyncIterator](): AsyncGenerator<FlowStep> {
    for (;;) {
      const [passed, step] = [this.#passed, this.#step];
      this.#passed = undefined;
      if (passed) yield passed;
      yield step;
      if (!('step_token' in step)) return;
      if (this.#step !== step) continue;
      const call = step.type === 'dialog' ? 'submitResponse' : 'submitCondition';
      throw new PawlError('usage', `Step ${step.component_id} still waits. Await \`${call}\` before taking the next.`);
    }
  }

  async #answer(answer: FlowAnswer): Promise<FlowStep> {
    await this.#submit(answer);
    await this.#passBranch();
    return this.#step;
  }

  async #passBranch(): Promise<void> {
    this.#passed = this.#step.type === 'branch' ? this.#step : undefined;
    if (this.#passed) await this.#submit({ response: '' });
  }

  async #submit(answer: FlowAnswer): Promise<void> {
    if (!('step_token' in this.#step)) return;
    this.#step = (await submit(this.#session, this.sessionId, answer, this.#step.step_token)).step;
  }
}
