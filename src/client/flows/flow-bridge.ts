import { PawlError } from '../../protocol/errors.ts';
import type { BranchStep, FlowAnswer, FlowStep } from '../../protocol/flow.ts';
import type { Session } from '../session.ts';
import { submit } from './flow-sessions.ts';
import type { FlowSession } from './types.ts';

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
