import { formatDuration } from '../../plan/duration.ts';
import { messageOf } from '../../protocol/errors.ts';
import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { type Action, controlOf, describeAction, givesInput, traits } from './action.ts';
import { allowOneClick, RehearsedInput, waitUntilActionable } from './commit.ts';
import { CommitCamera } from './commit-camera.ts';
import { FilledFields } from './filled-fields.ts';
import { findElement, waitUntilEnabled } from './find-element.ts';
import { InputOutcome } from './input-outcome.ts';
import { LoginGuard } from './login-guard.ts';
import { frontOf, type OwnTab } from './own-tab.ts';
import { PageWork } from './page-work.ts';
import { perform } from './perform.ts';
import { followPopup } from './popups.ts';
import { GuessGuard } from './repair/guess-guard.ts';
import { Responses } from './response.ts';
import { RunningAction } from './running-action.ts';
import { StepWrites } from './step-writes.ts';
import { noteRefusals } from './traffic.ts';

const DEFAULT_TIMEOUT_MS = 15_000;
const TRANSFER_TIMEOUT_MS = 30_000;
/** Every run pays this for a banner that is not there. */
const OPTIONAL_TIMEOUT_MS = 2000;
const MOST_FIRST_LOOKS = 3;

/** Takes one step through its actions, and keeps what is needed to tell how far it got. */
export class BrowserStep {
  readonly values: ValueMap = {};
  readonly calls: string[] = [];
  readonly warnings: string[] = [];
  readonly login: LoginGuard;
  readonly writes: StepWrites;
  readonly outcome: InputOutcome;
  readonly work: PageWork;
  current?: Action;
  /** Whether the point of no return has been reached. */
  committed = false;
  /** The last picture that an action saved. */
  screenshot?: string;
  /** Present if the step remembers its targets. */
  guard?: GuessGuard;
  /** Absent if the page may show a secret. */
  camera?: CommitCamera;

  readonly #tab: OwnTab;
  readonly #context: StepContext;
  readonly #responses: Responses;
  readonly #draft = new RehearsedInput();
  readonly #filled: FilledFields;
  /** Present while an action gives input. */
  #onInput?: () => void;
  #entered?: { url: string; at: number };
  #opened = false;

  constructor(tab: OwnTab, context: StepContext) {
    this.#tab = tab;
    this.#context = context;
    this.#responses = new Responses(tab);
    this.login = new LoginGuard(tab, context);
    this.writes = new StepWrites(tab, context);
    this.outcome = new InputOutcome(tab, this.writes, context);
    this.#filled = new FilledFields(this.writes);
    this.work = new PageWork(tab.page);
    if (!context.logsIn) this.camera = new CommitCamera(tab, context, this.work);
  }

  /** @throws StepError with the code `repair`, if the step has stopped at a guess. */
  async run(written: Action[]): Promise<void> {
    const { page, gate } = this.#tab;
    const { repairs } = this.#context;
    this.guard = repairs && new GuessGuard(this.#tab, written, repairs, this.writes, this.#context);
    const actions = this.guard?.watch.guesses.actions ?? written;
    let rest = actions;
    const stopNoting = noteRefusals(page, (text) => this.calls.push(text));
    try {
      if (actions.some(givesInput)) await gate.open(page.frames().map((frame) => frame.url()));
      while (rest[0] && (await this.#take(rest[0], rest.slice(1)))) rest = rest.slice(1);
      if (rest.length === 0) await this.outcome.conclude();
      // An `extract` that found nothing on a login page must not pass for "nothing new".
      if (rest.length === 0 && !this.committed) this.login.checkUrl();
    } catch (error) {
      if (!this.current || !this.#stalledOnBlock(error)) throw error;
      const why = `${describeAction(this.current)} failed, as it may without what was blocked`;
      const what = this.#context.rehearse ? 'dry run' : 'step';
      this.warnings.push(`The ${what} ended early: ${why}. ${messageOf(error).split('\n')[0]}`);
    } finally {
      stopNoting();
      this.#responses.stop();
    }
    if (this.guard?.hasGuessed) await this.#endGuessing(this.guard, rest.length > 0);
    else await this.guard?.watch.save();
    if (rest.length > 0) this.#leaveOut(rest);
  }

  /** Carries out an action, with a guess if its target misses. Yields false if the step must end ahead of it. */
  async #take(written: Action, later: Action[]): Promise<boolean> {
    const { guard } = this;
    // Leaving the page would call off what it is still sending.
    if (written.verb === 'open') {
      await this.outcome.settle();
      await this.camera?.keepAfter();
    }
    const action = guard?.watch.guesses.mended(written) ?? written;
    this.current = action;
    if (guard?.bars(action)) {
      await guard.lookAhead(action, timeoutOf(action));
      return false;
    }
    try {
      await guard?.admit(action);
      await this.outcome.prepareFor(action, later[0]);
      if (action.commit && !(await this.#passCommit(action))) return false;
      for (const next of later) {
        if (next.verb !== 'response') break;
        await this.#within(action, () => this.#responses.listenFor(next));
      }
      await (action.optional ? this.#tryAct(action) : this.#act(action));
      return true;
    } catch (error) {
      if (this.login.explain(error, action) || !(await guard?.recovers(action, error))) throw error;
      return this.#take(written, later);
    }
  }

  /** A step that has only read leaves its repair in the inbox, and so does a dry run. Any other must wait for it. */
  async #endGuessing(guard: GuessGuard, hasStopped: boolean): Promise<void> {
    const { repairs, rehearse } = this.#context;
    if (!guard.canStartOver)
      throw new Error(`It had written already, and cannot start over. ${guard.watch.guesses.leave()}`);
    const waits = (hasStopped || guard.needsPerson) && !repairs?.isDryRun;
    // The page would otherwise send later what was blocked, or keep as a draft what a guess had entered.
    if ((guard.needsPerson || guard.hasGivenInput) && !rehearse) await this.discardDraft();
    if (waits) throw new StepError('The site has changed, and the step needs a repair.', { code: 'repair' });
    this.warnings.push(guard.watch.guesses.leave());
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
    const found = await this.#within(action, (running) =>
      waitUntilActionable(running, action, () => this.camera?.shootEarly()),
    );
    await this.guard?.vetCommit(action, found, timeoutOf(action));
    const hasChanged = await this.#restoreFields(action);
    const picture = this.camera?.keepBefore({ hasChanged });
    // The picture must be saved before a permit is spent or an intent recorded, so only a proof's look can overlap it.
    if (!this.#context.once?.lookAhead || this.#context.rehearse) await picture;
    if (this.#context.rehearse) return false;
    await this.writes.prepare();
    await this.#lookAhead(action);
    await picture;
    await this.#context.once?.intend();
    this.committed = true;
    this.work.noteCommit();
    if (this.guard) this.guard.committed = true;
    return true;
  }

  /** A proof's first look must see the draft that the page saves by itself, or that would pass for the post. */
  async #lookAhead(commit: Action): Promise<void> {
    const lookAhead = this.#context.once?.lookAhead;
    if (!lookAhead) return;
    const saves = () => this.writes.sent.filter(({ kind, poll }) => kind === 'request' && !poll).length;
    for (let looks = 0, known = -1; known < saves() && looks < MOST_FIRST_LOOKS; looks++) {
      await this.writes.lull();
      known = saves();
      await lookAhead(this.#filled.passwords);
      await this.#restoreFields(commit);
    }
  }

  #restoreFields(action: Action): Promise<boolean> {
    const how = { all: action.commit === true, leaves: action.verb !== 'press' };
    return this.#within(action, async (running) => {
      // A button that is not enabled yet may be waiting for the very script that empties the fields.
      if (action.verb === 'click' && !action.commit) await waitUntilEnabled(running, action.click);
      return this.#filled.restore(running, how);
    });
  }

  #leaveOut(rest: Action[]): void {
    for (const write of this.writes.blocked) this.#context.log(`Dry run: would send ${write}.`);
    this.#context.log(`Dry run: would ${rest.map(describeAction).join(', then ')}.`);
    for (const { as } of rest) if (as) this.values[as] = null;
  }

  /** Whether the failure may be the page's way of saying that it cannot go on without a write that was blocked. */
  #stalledOnBlock(error: unknown): boolean {
    const isOwnFault = error instanceof StepError && error.failure.code !== 'error';
    return this.writes.withheld && !isOwnFault && !this.#context.signal.aborted && !this.#tab.link.closed.aborted;
  }

  /** An action that fails before its input has reached the page has done nothing, so the step can go on without it. */
  async #tryAct(action: Action): Promise<void> {
    const { gate, link } = this.#tab;
    const { inputAt } = gate;
    const control = controlOf(action);
    try {
      // Its `timeout` is how long the element may take to appear. One that is there gets the usual time to be worked.
      if (control) await this.#within(action, (running) => findElement(running, control));
      await this.#act(control ? { ...action, timeout: DEFAULT_TIMEOUT_MS } : action);
    } catch (error) {
      const isOwnFault = error instanceof StepError && error.failure.code !== 'error';
      if (isOwnFault || gate.inputAt !== inputAt || this.#context.signal.aborted || link.closed.aborted) throw error;
      if (action.as) this.values[action.as] = null;
      this.#context.log(`Went on without the optional ${describeAction(action)}: ${messageOf(error).split('\n')[0]}`);
    }
  }

  /** Writes count from the moment that the input reaches the page, which a click on a missing button never does. */
  #expectInput(running: RunningAction, action: Action): void {
    let given = false;
    running.onInput = () => {
      if (given) return;
      given = true;
      this.#tab.gate.noteInput({ commit: action.commit });
      this.outcome.noteInput(action, this.#tab.gate.inputAt, action.timeout ?? DEFAULT_TIMEOUT_MS);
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
    const usesFields = action.verb === 'click' || action.verb === 'press';
    if (usesFields && !action.commit && this.#filled.hasUnused) await this.#restoreFields(action);
    if (maySend && !this.#context.rehearse) await this.#tab.gate.connections.closeIdle();
    const value = await this.#within(action, async (running) => {
      if (givesInput(action)) this.#expectInput(running, action);
      if (this.#context.rehearse || this.guard?.hasGuessed) await this.#draft.noteBefore(running, action);
      if (action.commit) allowOneClick(running);
      running.fields = this.#filled;
      const result = await this.#perform(running, action);
      this.warnings.push(...running.warnings);
      return result;
    });
    // A banner's button has nothing to do with the form.
    if (usesFields && !action.optional) this.#filled.noteUse();
    if (action.verb === 'select' || action.verb === 'check') this.#filled.noteChoice();
    if (action.verb === 'open' || action.verb === 'eval') this.#filled.forget();
    this.#noteDone(action, value);
    this.calls.push(`${describeAction(action)} (${formatDuration(performance.now() - startedAt)})`);
    if (action.verb === 'open') await this.login.check();
  }

  async #perform(running: RunningAction, action: Action): Promise<Value> {
    if (action.verb === 'response') return this.#responses.waitFor(running, action);
    const front = frontOf(this.#tab);
    const { inputAt } = this.#tab.gate;
    if ('follow' in action && action.follow) return followPopup(running, () => perform(running, action));
    return perform(running, action).catch((error) => {
      // The last button of a popup closes it.
      if (front !== this.#tab && front.link.closed.aborted && this.#tab.gate.inputAt > inputAt) return null;
      throw error;
    });
  }

  #noteDone(action: Action, value: Value): void {
    const { effect } = traits(action);
    if (action.as) this.values[action.as] = value;
    if (action.verb === 'open' || action.commit) this.#entered = undefined;
    else if (effect === 'types' || effect === 'chooses')
      this.#entered = { url: this.#tab.page.url(), at: performance.now() };
    this.#opened ||= action.verb === 'open' && action.position > 0;
    this.outcome.noteDone(action);
    if (action.verb === 'waitFor' && action.state !== 'hidden') this.work.showsOutcome = true;
    if (action.verb === 'open') this.#tab.showsSecret = false;
    if (this.#showsSecret(action)) {
      this.#tab.showsSecret = true;
      this.camera = undefined;
    }
    if (action.verb === 'screenshot' && isMap(value)) this.screenshot = String(value.path);
  }

  #showsSecret(action: Action): boolean {
    const text = action.verb === 'fill' || action.verb === 'type' ? action.text : undefined;
    return text !== undefined && this.#context.mask(text) !== text && !this.#filled.passwords.includes(text);
  }

  #within<T>(action: Action, work: (running: RunningAction) => Promise<T>): Promise<T> {
    return RunningAction.run(this.#tab, this.#context, timeoutOf(action), (running) => {
      running.targets = this.guard?.listenTo(running, action);
      return work(running);
    });
  }
}

function timeoutOf(action: Action): number {
  const usual = action.optional ? OPTIONAL_TIMEOUT_MS : DEFAULT_TIMEOUT_MS;
  return action.timeout ?? (traits(action).transfers ? TRANSFER_TIMEOUT_MS : usual);
}
