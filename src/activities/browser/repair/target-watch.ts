import { isDeepStrictEqual } from 'node:util';
import type { Target } from '../../../formats/native/schema/evaluated.ts';
import type { Matches } from '../../../project/chrome/in-page.ts';
import { ignoreNavigation, locateNow } from '../../../project/chrome/locate.ts';
import type { Remembered } from '../../../project/chrome/page-reader/fingerprint.ts';
import { isUnlike, lettersOf, saysTheSame } from '../../../project/chrome/repair/likeness.ts';
import { proposeTarget } from '../../../project/chrome/repair/propose-target.ts';
import { describeElement, type Hide, rememberMatch } from '../../../project/chrome/repair/remember-element.ts';
import { messageOf } from '../../../protocol/errors.ts';
import type { RepairRules } from '../../../protocol/repair.ts';
import { addUsage, type Usage } from '../../../protocol/usage.ts';
import type { StepContext } from '../../step-runner.ts';
import { type Action, givesInput } from '../action.ts';
import type { OwnTab } from '../own-tab.ts';
import type { Screen } from '../read-rows.ts';
import type { RunningAction } from '../running-action.ts';
import { askModel } from './ask-model.ts';
import { type Guess, Guesses } from './guesses.ts';
import { ListWatch } from './list-watch.ts';
import { hiderFor } from './private-text.ts';
import { inPlaceOf, mayMiss, type Spot } from './spots.ts';
import { type Match, TargetMemory } from './target-memory.ts';

/** Once a person has accepted this many other wordings of a commit's element, its words are taken to vary. */
const WORDINGS_THAT_VARY = 2;

/** Remembers what a step's targets match, and guesses where one misses. `GuessGuard` decides when it may. */
export class TargetWatch {
  readonly guesses: Guesses;
  readonly lists: ListWatch;
  /** What the model has cost. */
  usage?: Usage;
  readonly #tab: OwnTab;
  readonly #context: StepContext;
  readonly #notes = new Map<string, Promise<void>>();
  readonly #memory: TargetMemory;
  readonly #hide: Hide;

  constructor(tab: OwnTab, actions: Action[], rules: RepairRules, context: StepContext) {
    this.#tab = tab;
    this.#context = context;
    this.guesses = new Guesses(actions, rules, context);
    this.#memory = new TargetMemory(context.project, context.target?.platform ?? '', rules);
    this.#hide = hiderFor(tab, actions, context.mask);
    this.lists = new ListWatch(this.guesses, this.#memory, this.#hide);
  }

  /** The spot of the action that has this target, unless nothing is to be guessed there. */
  spotOf(action: Action, target: Target): Spot | undefined {
    return mayMiss(action)
      ? undefined
      : this.guesses.open(action).find((spot) => isDeepStrictEqual(spot.target, target));
  }

  noteFound(spot: Spot, found: Matches): void {
    if (!this.#memory.isDue(spot.key)) return;
    this.#note(spot.key, async () => {
      const element = await rememberMatch(found, this.#hide);
      return element ? [[spot.key, { element }]] : [];
    });
  }

  noteRows(action: Action<'extract'>, screen: Screen): void {
    this.#note(String(action.position), () => this.lists.matchesOn(action, screen));
  }

  /** Notes are taken while the step goes on. Await this ahead of what may leave the page. */
  async noted(): Promise<void> {
    await Promise.all(this.#notes.values());
  }

  /** Looks for the element that the target used to match, and yields whether it has made a guess. */
  async guess(running: RunningAction, spot: Spot): Promise<boolean> {
    if (!this.guesses.holderOf(spot)) return false;
    const twins = this.guesses.twinsOf(spot);
    const rows = twins.find(({ place }) => place.key[0] === 'extract');
    const was = this.#memory.recall((rows ?? spot).key).element;
    // To look for "In stock" is to ask a question, which "Sold out" in its place does not answer.
    const asks = rows !== undefined || spot.place.key[0] === 'waitFor';
    const isQuestion = asks && !twins.some(({ action }) => givesInput(action));
    const guess = was && (await this.#propose(running, spot, was, isQuestion));
    if (guess) return this.guesses.add(running, twins, guess);
    return rows !== undefined && this.lists.guessRows(running, rows, twins);
  }

  /** Guesses at all that an `extract` has lost, so that a person is asked once. Yields whether it has guessed. */
  async guessList(running: RunningAction, action: Action<'extract'>): Promise<boolean> {
    const before = this.guesses.changes.length;
    const rows = this.spotOf(action, action.extract);
    const isThere = await locateNow(running.page, action.extract, { visible: false });
    if (rows && !isThere) await this.guess(running, rows);
    await this.lists.guessFields(running, action).catch(ignoreNavigation);
    await this.lists.guessMore(running, action).catch(ignoreNavigation);
    return this.guesses.changes.length > before;
  }

  /**
   * Yields whether the commit's target matches another thing than it did, which counts as a guess.
   * @throws Error if a person has rejected that thing.
   */
  async vetCommit(running: RunningAction, spot: Spot, found: Matches): Promise<boolean> {
    const { element: was, wordings = [] } = this.#memory.recall(spot.key);
    const now = await rememberMatch(found, this.#hide).catch((error) => (was ? Promise.reject(error) : undefined));
    if (!now) return false;
    if (!was || !isStrange(was, now, wordings) || !this.guesses.holderOf(spot)) {
      if (this.#memory.isDue(spot.key)) this.#memory.note(spot.key, { element: now, wordings });
      return false;
    }
    const asItIs = { to: spot.target, matches: found, was: describeElement(was), now: describeElement(now) };
    if (this.guesses.verdictOn(spot, asItIs) === 'approve') {
      this.#memory.note(spot.key, { element: now, wordings: [...wordings, lettersOf(was.words)] });
      return false;
    }
    const moved = await this.#propose(running, spot, was, true);
    if (await this.guesses.add(running, [spot], moved ?? asItIs)) return true;
    throw new Error(
      `Its target matched ${asItIs.was}, and now matches ${asItIs.now}. If that is right, change the target to say so.`,
    );
  }

  /** Only a step that has succeeded shows that its targets matched the right things. */
  async save(): Promise<void> {
    await this.noted();
    try {
      this.#memory.save();
    } catch (error) {
      // What the step did is done, and must not be done again for want of a note.
      this.#context.log(`Could not note what its targets matched: ${messageOf(error)}`);
    }
  }

  #note(name: string, look: () => Promise<[key: string, Match][]>): void {
    if (this.#notes.has(name)) return;
    const { gate } = this.#tab;
    const { loadedAt } = gate;
    const keep = (matches: [string, Match][] = []) => {
      if (gate.loadedAt === loadedAt) for (const [key, match] of matches) this.#memory.note(key, match);
    };
    // An action that works must not fail for want of a note.
    const excuse = (error: unknown) => this.#context.log(`Could not note what a target matched: ${messageOf(error)}`);
    this.#notes.set(name, look().catch(ignoreNavigation).then(keep, excuse));
  }

  async #propose(running: RunningAction, spot: Spot, was: Remembered, sameWords: boolean): Promise<Guess | undefined> {
    const proposal = await proposeTarget(running.page, was, {
      hide: this.#hide,
      choose: async (candidates) => {
        if (sameWords) return undefined;
        const { choice, usage } = await askModel({ ...this.#context, signal: running.signal }, was, candidates);
        if (usage) this.usage = addUsage(this.usage, usage);
        return choice;
      },
    }).catch(ignoreNavigation);
    if (!proposal || (sameWords && !saysTheSame(was, proposal.element))) return undefined;
    const { target, found, element } = proposal;
    if ((was.type === 'password') !== (element.type === 'password')) return undefined;
    // Such a target would put a secret into the file, or fit this item alone.
    const texts = typeof target === 'string' ? [target] : Object.values(target).map(String);
    if (texts.some((text) => this.#hide(text) !== text)) return undefined;
    return {
      to: inPlaceOf(spot.target, target),
      matches: found,
      was: describeElement(was),
      now: describeElement(element),
    };
  }
}

function isStrange(was: Remembered, now: Remembered, wordings: string[]): boolean {
  if (wordings.length < WORDINGS_THAT_VARY) return isUnlike(was, now) && !wordings.includes(lettersOf(now.words));
  return isUnlike({ ...was, words: '' }, { ...now, words: '' });
}
