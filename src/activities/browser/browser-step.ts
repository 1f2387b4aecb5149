import { formatDuration } from '../../plan/duration.ts';
import { messageOf } from '../../protocol/errors.ts';
import { isMap, type ValueMap } from '../../protocol/value.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { type Action, describeAction, givesInput, traits } from './action.ts';
import { allowOneClick, Draft, waitUntilActionable } from './commit.ts';
import { LoginGuard } from './login-guard.ts';
import type { OwnTab } from './own-tab.ts';
import { perform } from './perform.ts';
import { Responses } from './response.ts';
import { RunningAction } from './running-action.ts';
import { StepWrites } from './step-writes.ts';
import { noteRefusals } from './traffic.ts';

const DEFAULT_TIMEOUT_MS = 15_000;
const TRANSFER_TIMEOUT_MS = 30_000;

/** Takes one step through its actions, and keeps what is needed to tell how far it got. */
export class BrowserStep {
  readonly values: ValueMap = {};
  readonly calls: string[] = [];
  readonly warnings: string[] = [];
  readonly login: LoginGuard;
  readonly writes: StepWrites;
  current?: Action;
  /** Whether the point of no return has been reached. */
  committed = false;
  /** The last picture that an action saved. */
  screenshot?: string;

  readonly #tab: OwnTab;
  readonly #context: StepContext;
  readonly #responses: Responses;
  readonly #draft = new Draft();
  /** Present while an action gives input. */
  #onInput?: () => void;
  #lastInput?: Action;
  /** Whether an action such as `waitFor` has succeeded since the last input. */
  #confirmed = false;
  #entered?: { url: string; at: number };
  #opened = false;

  constructor(tab: OwnTab, context: StepContext) {
    this.#tab = tab;
    this.#context = context;
    this.#responses = new Responses(tab);
    this.login = new LoginGuard(tab, context);
    this.writes = new StepWrites(tab, context);
  }

  async run(actions: Action[]): Promise<void> {
    const { page, gate } = this.#tab;
    const stopNoting = noteRefusals(page, (text) => this.calls.push(text));
    try {
      if (actions.some(givesInput)) await gate.open(page.frames().map((frame) => frame.url()));
      for (const [index, action] of actions.entries()) {
        // Leaving the page would call off what it is still sending.
        if (action.verb === 'open') await this.#settle();
        this.current = action;
        if (action.commit && !(await this.#passCommit(action))) return this.#leaveOut(actions.slice(index));
        for (const next of actions.slice(index + 1)) {
          if (next.verb !== 'response') break;
          await this.#within(action, () => this.#responses.listenFor(next));
        }
        await this.#act(action);
      }
      await this.#settle();
      // An `extract` that found nothing on a login page must not pass for "nothing new".
      if (!this.committed) this.login.checkUrl();
    } catch (error) {
      if (!this.current || !this.#stalledOnDryRun(error)) throw error;
      const why = `${describeAction(this.current)} failed, as it may without what was blocked`;
      this.warnings.push(`The dry run ended early: ${why}. ${messageOf(error).split('\n')[0]}`);
      this.#leaveOut(actions.slice(actions.indexOf(this.current)));
    } finally {
      stopNoting();
      this.#responses.stop();
    }
  }

  /** Hears of each mouse or keyboard event on its way to the page. */
  noteEvent({ type }: Record<string, unknown>): void {
    if (type !== 'mouseMoved') this.#onInput?.();
  }

  /** Tells `UnsentForm` whether the step has left the page or sent a write, and where it left a form unsent. */
  progress() {
    const { sent } = this.writes;
    const isTaken = (at: number) =>
      sent.some(({ kind, poll, startedAt }) => kind !== 'beacon' && !poll && startedAt > at);
    const movedOn = this.#opened || this.committed || isTaken(0);
    const entered = this.#entered;
    return { movedOn, enteredAt: entered && !isTaken(entered.at) ? entered.url : undefined };
  }

  /** Takes out of the page what a dry run has put there. */
  discardDraft(): Promise<void> {
    return RunningAction.run(this.#tab, this.#context, TRANSFER_TIMEOUT_MS, (running) => this.#draft.discard(running));
  }

  /** Waits until the commit can be made, and records the intent. Yields false in a dry run, which must not make it. */
  async #passCommit(action: Action): Promise<boolean> {
    if (action.verb !== 'open') await this.login.check();
    await this.#within(action, (running) => waitUntilActionable(running, action));
    if (this.#context.rehearse) return false;
    await this.writes.prepare();
    await this.#context.once?.intend();
    this.committed = true;
    return true;
  }

  #leaveOut(rest: Action[]): void {
    for (const write of this.writes.blocked) this.#context.log(`Dry run: would send ${write}.`);
    this.#context.log(`Dry run: would ${rest.map(describeAction).join(', then ')}.`);
    for (const { as } of rest) if (as) this.values[as] = null;
  }

  /** Whether the failure may be the page's way of saying that it cannot go on without a write that was blocked. */
  #stalledOnDryRun(error: unknown): boolean {
    const isOwnFault = error instanceof StepError && error.failure.code !== 'error';
    return this.writes.withheld && !isOwnFault && !this.#context.signal.aborted && !this.#tab.link.closed.aborted;
  }

  #settle(): Promise<void> {
    return this.writes.settle(this.#lastInput?.timeout ?? DEFAULT_TIMEOUT_MS, this.#confirmed);
  }

  /** Writes count from the moment that the input reaches the page, which a click on a missing button never does. */
  #expectInput(running: RunningAction, action: Action): void {
    this.#lastInput = action;
    this.#confirmed = false;
    let given = false;
    running.onInput = () => {
      if (!given) this.#tab.gate.noteInput({ commit: action.commit });
      given = true;
    };
    this.#onInput = running.onInput;
    running.signal.addEventListener('abort', () => {
      this.#onInput = undefined;
    });
    if (action.commit) running.onInput();
  }

  async #act(action: Action): Promise<void> {
    const startedAt = performance.now();
    if (action.verb === 'open') this.login.opening(action.open);
    this.#tab.dialogs.accepting = action.dialog === 'accept';
    if (givesInput(action)) await this.writes.prepare();
    // Should the link be lost just after this input, Chrome sends its write unwatched, on any connection that is idle.
    const maySend = action.commit || traits(action).effect === 'acts';
    if (maySend && !this.#context.rehearse) await this.#tab.gate.connections.closeIdle();
    const value = await this.#within(action, async (running) => {
      if (givesInput(action)) this.#expectInput(running, action);
      if (this.#context.rehearse) await this.#draft.noteBefore(running, action);
      if (action.commit) allowOneClick(running);
      const result = await (action.verb === 'response'
        ? this.#responses.waitFor(running, action)
        : perform(running, action));
      this.warnings.push(...running.warnings);
      return result;
    });
    const { effect, confirms = false } = traits(action);
    if (action.as) this.values[action.as] = value;
    if (action.verb === 'open' || action.commit) this.#entered = undefined;
    else if (effect === 'types' || effect === 'chooses')
      this.#entered = { url: this.#tab.page.url(), at: performance.now() };
    this.#opened ||= action.verb === 'open' && action.position > 0;
    this.#confirmed ||= confirms;
    if (action.verb === 'screenshot' && isMap(value)) this.screenshot = String(value.path);
    this.calls.push(`${describeAction(action)} (${formatDuration(performance.now() - startedAt)})`);
    if (action.verb === 'open') await this.login.check();
  }

  #within<T>(action: Action, work: (running: RunningAction) => Promise<T>): Promise<T> {
    const usual = traits(action).transfers ? TRANSFER_TIMEOUT_MS : DEFAULT_TIMEOUT_MS;
    return RunningAction.run(this.#tab, this.#context, action.timeout ?? usual, work);
  }
}
