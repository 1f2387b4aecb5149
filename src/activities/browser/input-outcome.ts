import { poll } from '../../project/system/poll.ts';
import type { StepContext } from '../step-runner.ts';
import { type Action, givesInput, traits } from './action.ts';
import { formObjection, listenForObjections } from './form-objection.ts';
import { frontOf, type OwnTab } from './own-tab.ts';
import { type StepWrites, WriteError } from './step-writes.ts';

/** How long a page gets to send something in place of a write that it has called off. */
const SECOND_TRY_MS = 1000;
/** How long a commit gets to cause a write, since some pages save late. */
const FIRST_WRITE_MS = 5000;
const SILENCE =
  'The page sent no write after the commit. If it needs another action, such as a confirmation, make that the commit. ' +
  'If it needs no write, add a "waitFor" of what shows success.';

/** The commit, or else the last input, whose answers have yet to be judged. */
type OpenInput = { at: number; isCommit: boolean; verb: Action['verb'] };

const maySendForm = ({ verb }: Pick<Action, 'verb'>) => verb === 'click' || verb === 'press';

/** Follows whether a step's input has worked: by the site's answers, and by the signs of success that actions see. */
export class InputOutcome {
  /** For a `once` step: how the site said no to its commit. */
  denial?: string;
  /** Says that the commit caused no write, and that no action has seen a sign of success since. */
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

  /** Await this ahead of each action. Only an input that may be the last to be judged is worth listening to. */
  async prepareFor(action: Action, next: Action | undefined): Promise<void> {
    const isOutdated = next !== undefined && (traits(next).confirms || (givesInput(next) && !action.commit));
    if (maySendForm(action) && !isOutdated && this.#judgesSilence) await listenForObjections(frontOf(this.#tab).page);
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
    this.silence = undefined;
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
    await this.#seeIfSent(input);
    await this.#failIfCalledOff(input);
    const denial = this.#writes.denial(input.at, input.isCommit ? undefined : ['page']);
    if (denial && once && input.isCommit) this.denial = denial;
    else if (denial) throw new WriteError(denial);
  }

  /**
   * Settles the step's last input.
   * @throws WriteError
   */
  async conclude(): Promise<void> {
    await this.settle();
    // A `once` step may have a proof or a condition that knows better.
    if (this.silence && !this.#context.once) throw new WriteError(this.silence);
  }

  get #judgesSilence(): boolean {
    const { onlyReads, rehearse, commitsEachInput } = this.#context;
    return !onlyReads && !rehearse && !commitsEachInput;
  }

  async #seeIfSent(input: OpenInput): Promise<void> {
    const written = () => this.#writes.writtenSince(input.at);
    // An `eval` tells by its value how it went, and an `open` has no other effect than its page.
    if (!this.#judgesSilence || input.verb === 'eval' || input.verb === 'open' || written().toOwnSite) return;
    const objection = maySendForm(input) && (await formObjection(frontOf(this.#tab).page));
    if (objection && !written().toOwnSite) throw new WriteError(objection);
    if (!input.isCommit || !this.isUnconfirmed || written().any) return;
    await poll(() => written().any, Math.min(FIRST_WRITE_MS, this.#timeoutMs), this.#context.signal);
    if (written().any) await this.#writes.settle(this.#timeoutMs, this.#hasWaited);
    if (!written().any) this.silence = SILENCE;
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
