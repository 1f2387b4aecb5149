import { poll } from '../../project/system/poll.ts';
import type { StepContext } from '../step-runner.ts';
import { type Action, traits } from './action.ts';
import { formObjection } from './form-objection.ts';
import { frontOf, type OwnTab } from './own-tab.ts';
import { type StepWrites, WriteError } from './step-writes.ts';

/** How long a page gets to send something in place of a write that it has called off. */
const SECOND_TRY_MS = 1000;
/** How long a commit gets to cause a write, since some pages save late. */
const FIRST_WRITE_MS = 5000;
const SILENCE =
  'The page sent nothing after the commit. If it needs another action, such as a confirmation, make that the commit. ' +
  'If it sends no write on purpose, add a "waitFor" of what shows success.';

/** The commit, or else the last input, whose answers have yet to be judged. */
type OpenInput = { at: number; isCommit: boolean; verb: Action['verb'] };

/** Follows whether a step's input has worked: by the site's answers, and by the signs of success that actions see. */
export class InputOutcome {
  /** For a `once` step: how the site said no to its commit. */
  denial?: string;
  /** For a `once` step: says that its commit made the page send nothing. */
  silence?: string;
  /** The commit has been made, and no action has seen a sign of success since. */
  isUnconfirmed = false;

  readonly #tab: OwnTab;
  readonly #writes: StepWrites;
  readonly #context: StepContext;
  #timeoutMs = 0;
  /** An action has seen what it waited for since the last input, so a request that stays open is no cause for doubt. */
  #hasWaited = false;
  #open?: OpenInput;
  #committedAt?: number;

  constructor(tab: OwnTab, writes: StepWrites, context: StepContext) {
    this.#tab = tab;
    this.#writes = writes;
    this.#context = context;
  }

  get isCommitAnswered(): boolean {
    return this.#committedAt !== undefined && this.#writes.wasAnswered(this.#committedAt);
  }

  /** @param timeoutMs How long its answers may take. */
  noteInput({ commit = false, verb }: Action, at: number, timeoutMs: number): void {
    this.#timeoutMs = timeoutMs;
    this.#hasWaited = false;
    this.isUnconfirmed ||= commit;
    if (commit) this.#committedAt = at;
    if (!this.#open?.isCommit) this.#open = { at, isCommit: commit, verb };
  }

  noteDone(action: Action): void {
    if (!traits(action).confirms) return;
    this.#hasWaited = true;
    // A dialog also closes when its form has failed.
    if (action.verb === 'waitFor' && action.state === 'hidden') return;
    this.isUnconfirmed = false;
    // A `response` takes any status, so a `once` step still needs to be told what it was.
    if (action.verb !== 'response' || !this.#context.once) this.#open = undefined;
  }

  /**
   * Waits for the answers to the last input. It has not worked if its form or commit was never sent, or was turned
   * down, or if the page called a write off.
   * @throws WriteError
   */
  async settle(): Promise<void> {
    await this.#writes.settle(this.#timeoutMs, this.#hasWaited);
    const { once, planVersion } = this.#context;
    const input = this.#open;
    this.#open = undefined;
    if (!input || planVersion === 1) return;
    await this.#failIfUnsent(input);
    await this.#failIfCalledOff(input);
    const denial = this.#writes.denial(input.at, input.isCommit ? undefined : ['page']);
    if (denial && once && input.isCommit) this.denial = denial;
    else if (denial) throw new WriteError(denial);
  }

  async #failIfUnsent({ at, isCommit, verb }: OpenInput): Promise<void> {
    const { once, onlyReads, rehearse, commitsEachInput, signal } = this.#context;
    const hasWritten = () => this.#writes.hasWritten(at);
    // An `eval` tells by its value how it went, and an `open` has no other effect than its page.
    if (onlyReads || rehearse || commitsEachInput || verb === 'eval' || verb === 'open' || hasWritten()) return;
    if (verb === 'click' || verb === 'press') {
      const objection = await formObjection(frontOf(this.#tab).page);
      if (objection && !hasWritten()) throw new WriteError(objection);
    }
    if (!isCommit || !this.isUnconfirmed) return;
    if (await poll(hasWritten, Math.min(FIRST_WRITE_MS, this.#timeoutMs), signal)) {
      return this.#writes.settle(this.#timeoutMs, this.#hasWaited);
    }
    if (!once) throw new WriteError(SILENCE);
    this.silence = SILENCE;
  }

  async #failIfCalledOff({ at, isCommit }: OpenInput): Promise<void> {
    const calledOff = () => this.#writes.whyCalledOff(at, isCommit);
    const isConfirmed = isCommit && !this.isUnconfirmed;
    if (isConfirmed || this.#context.onlyReads || !calledOff()) return;
    await poll(() => !calledOff(), SECOND_TRY_MS, this.#context.signal);
    await this.#writes.settle(this.#timeoutMs, this.#hasWaited);
    const why = calledOff();
    if (why) throw new WriteError(why);
  }
}
