import type { Target } from '../../../formats/native/schema/evaluated.ts';
import type { Matches } from '../../../project/chrome/in-page.ts';
import type { Repair, RepairRules } from '../../../protocol/repair.ts';
import type { StepContext } from '../../step-runner.ts';
import { type Action, givesInput, traits } from '../action.ts';
import { findElement, NoMatchError, UnmetWaitError } from '../find-element.ts';
import type { OwnTab } from '../own-tab.ts';
import { RunningAction } from '../running-action.ts';
import type { StepWrites } from '../step-writes.ts';
import { mayMiss, type Spot } from './spots.ts';
import { TargetWatch } from './target-watch.ts';

/** For reading the whole page, and perhaps asking a model. */
const GUESSING_MS = 60_000;
/** How long a target is waited for that an earlier visit has found changed. */
const KNOWN_MISS_MS = 2000;

/** The action has guessed, and is to be begun again. */
export class BeginAgain extends Error {}

/**
 * Sees to it that a guess sends nothing. From a step's first guess on, the gate blocks its writes, and only a
 * `readOnly` step gives the page a click or a key.
 */
export class GuessGuard {
  /** The point of no return has been reached, so the step cannot start over. */
  committed = false;
  readonly watch: TargetWatch;
  readonly #tab: OwnTab;
  readonly #rules: RepairRules;
  readonly #writes: StepWrites;
  readonly #context: StepContext;
  /** What the page had sent before the first guess. */
  #sent: string[] = [];
  #hasEntered = false;
  #guessedAt = Number.POSITIVE_INFINITY;

  constructor(tab: OwnTab, actions: Action[], rules: RepairRules, writes: StepWrites, context: StepContext) {
    this.#tab = tab;
    this.#rules = rules;
    this.#writes = writes;
    this.#context = context;
    this.watch = new TargetWatch(tab, actions, rules, context);
  }

  get hasGuessed(): boolean {
    return this.watch.guesses.changes.length > 0;
  }

  /** Whether what the step has done since its guess is more than a read, or was spoilt by a blocked write. */
  get needsPerson(): boolean {
    return this.#writes.withheld || this.#hasEntered;
  }

  get hasGivenInput(): boolean {
    return this.#tab.gate.inputAt > this.#guessedAt;
  }

  /** To go on after a repair is to start over, which a step that has written may do only if its retry could. */
  get canStartOver(): boolean {
    const { aboutToAct, rehearse } = this.#context;
    return !aboutToAct || rehearse || !this.#writes.doubt();
  }

  get repair(): Repair {
    return this.watch.guesses.repair(this.#sent);
  }

  listenTo(running: RunningAction, action: Action): RunningAction['targets'] {
    if (this.committed) return undefined;
    const guessList = async () => {
      if (await running.apart(() => this.#guessList(action))) throw new BeginAgain();
    };
    return {
      found: async (target, matches) => {
        const spot = this.watch.spotOf(action, target);
        if (spot && !action.commit) this.watch.noteFound(spot, matches);
        if (mayLeavePage(action)) await this.watch.noted();
      },
      rows: async (screen) => {
        if (action.verb !== 'extract') return;
        if (this.watch.lists.misses(action, screen)) await guessList();
        this.watch.noteRows(action, screen);
        if (action.more) await this.watch.noted();
      },
      noMore: async () => {
        if (action.verb === 'extract' && this.watch.lists.hadMore(action)) await guessList();
      },
    };
  }

  /** Whether the step must end ahead of this action. A secret is never entered on a guess. */
  bars(action: Action): boolean {
    if (!this.hasGuessed) return false;
    if (!this.canStartOver) return true;
    if (action.verb === 'fill' || action.verb === 'type') {
      const { text = '' } = action;
      if ('totp' in action || this.#context.mask(text) !== text) return true;
    }
    if (this.#rules.readOnly) return false;
    if (action.commit || clicksForMore(action)) return true;
    return givesInput(action) && action.verb !== 'fill' && action.verb !== 'select';
  }

  /** Await this ahead of each action that is not barred. @throws BeginAgain */
  async admit(action: Action): Promise<void> {
    if (action.verb === 'open' || action.verb === 'press' || action.verb === 'eval') await this.watch.noted();
    for (const spot of this.#elementsOf(action).filter((each) => this.watch.guesses.isKnownToMiss(each))) {
      if (!(await this.#appears(spot, KNOWN_MISS_MS)) && (await this.#guess(spot))) throw new BeginAgain();
    }
    if (!this.hasGuessed) return;
    this.#hasEntered ||= givesInput(action) && !this.#rules.readOnly;
    // These are no input as a rule, but the gate blocks only what follows one.
    if (action.verb === 'hover' || clicksForMore(action)) this.#tab.gate.noteInput();
  }

  /** Tries the targets of an action that is barred, so that a person is asked about them at the same time. */
  async lookAhead(action: Action, timeoutMs: number): Promise<void> {
    for (const spot of this.#elementsOf(action)) if (!(await this.#appears(spot, timeoutMs))) await this.#guess(spot);
    await this.#guessList(action);
  }

  /** Whether the action is to be begun again after this error, since there is a guess for it. */
  async recovers(action: Action, error: unknown): Promise<boolean> {
    if (error instanceof BeginAgain) return true;
    const spot = error instanceof NoMatchError && this.watch.spotOf(action, error.target);
    return spot ? this.#guess(spot) : false;
  }

  /** @param found The element that the commit is about to work, if it has been found already. @throws BeginAgain */
  async vetCommit(action: Action, found: Matches | undefined, timeoutMs: number): Promise<void> {
    for (const [index, spot] of this.#elementsOf(action).entries()) {
      const find = (running: RunningAction) =>
        findElement(running, spot.target as Target, { visible: isShown(action) });
      const matches = (index === 0 && found) || (await RunningAction.run(this.#tab, this.#context, timeoutMs, find));
      if (await this.#guessing((running) => this.watch.vetCommit(running, spot, matches))) throw new BeginAgain();
    }
  }

  /** The targets without which the action fails. */
  #elementsOf(action: Action): Spot[] {
    return mayMiss(action) || action.verb === 'extract' ? [] : this.watch.guesses.open(action);
  }

  async #appears({ action, target }: Spot, timeoutMs: number): Promise<boolean> {
    try {
      const find = (running: RunningAction) => findElement(running, target as Target, { visible: isShown(action) });
      await RunningAction.run(this.#tab, this.#context, timeoutMs, find);
      return true;
    } catch (error) {
      if (error instanceof UnmetWaitError) return !(error instanceof NoMatchError);
      throw error;
    }
  }

  async #guess(spot: Spot): Promise<boolean> {
    return !this.committed && this.#guessing((running) => this.watch.guess(running, spot));
  }

  async #guessList(action: Action): Promise<boolean> {
    return action.verb === 'extract' && this.#guessing((running) => this.watch.guessList(running, action));
  }

  async #guessing(guess: (running: RunningAction) => Promise<boolean>): Promise<boolean> {
    const isFirst = !this.hasGuessed;
    try {
      return await RunningAction.run(this.#tab, this.#context, GUESSING_MS, guess);
    } finally {
      if (isFirst && this.hasGuessed) await this.#block();
    }
  }

  async #block(): Promise<void> {
    await this.#writes.block();
    this.#guessedAt = performance.now();
    this.#sent = this.#writes.describe();
  }
}

const clicksForMore = (action: Action) =>
  action.verb === 'extract' && action.more !== undefined && action.more !== 'scroll';

const mayLeavePage = (action: Action) => traits(action).effect === 'acts' || clicksForMore(action);

const isShown = ({ verb }: Action) => verb !== 'check' && verb !== 'upload';
