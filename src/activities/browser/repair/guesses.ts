import { isDeepStrictEqual } from 'node:util';
import { shortHash } from '../../../plan/short-hash.ts';
import { findHolder } from '../../../project/catalog/repairs/find-holder.ts';
import { keepRepair, type RepairRecord, readRepairs } from '../../../project/catalog/repairs/repair-records.ts';
import type { Matches } from '../../../project/chrome/in-page.ts';
import { INBOX_KINDS } from '../../../protocol/inbox-kinds.ts';
import {
  type Holder,
  type Repair,
  type RepairRules,
  type TargetChange,
  wordingOfRepair,
} from '../../../protocol/repair.ts';
import type { Value } from '../../../protocol/value.ts';
import type { StepContext } from '../../step-runner.ts';
import type { Action } from '../action.ts';
import type { RunningAction } from '../running-action.ts';
import { markedScreenshot } from './marked-screenshot.ts';
import { type Spot, spotsIn, twinsOf, withTarget } from './spots.ts';

export interface Guess {
  to: Value;
  /** What to mark in the screenshot. */
  matches: Matches;
  was: string;
  now: string;
}

/** One step's targets, and the changes to them: those that were approved, and those that it has guessed. */
export class Guesses {
  readonly changes: TargetChange[] = [];
  readonly actions: Action[];
  readonly spots: Spot[];
  readonly #rules: RepairRules;
  readonly #context: StepContext;
  readonly #records: RepairRecord[];

  constructor(actions: Action[], rules: RepairRules, context: StepContext) {
    this.#rules = rules;
    this.#context = context;
    this.#records = readRepairs(context.project);
    // The run's plan may be older than a repair that was approved for another run, or after its step had ended.
    const approved = spotsIn(actions, rules.spots).flatMap((spot) => {
      const change = this.#recorded('approve').find((each) => this.#concerns(each, spot, 'to'));
      return change ? [{ spot: spot.place, to: change.to }] : [];
    });
    this.actions = actions.map((action) => changed(action, approved));
    this.spots = spotsIn(this.actions, rules.spots);
  }

  mended(action: Action): Action {
    return changed(action, this.changes);
  }

  /** The action's spots at which nothing has been guessed. */
  open({ position }: Action): Spot[] {
    return this.spots.filter(
      ({ place }) => place.action === position && !this.changes.some(({ spot }) => spot === place),
    );
  }

  twinsOf(spot: Spot): Spot[] {
    return twinsOf(spot, this.spots, this.actions);
  }

  /** A target that no file holds may vary by item, and nothing is guessed for it. */
  holderOf({ place, target }: Spot): Holder | undefined {
    return findHolder(this.#context.project, this.#rules, place, target);
  }

  /** An earlier visit has left a repair of this target. */
  isKnownToMiss(spot: Spot): boolean {
    return this.#recorded(undefined).some((change) => this.#concerns(change, spot, 'from'));
  }

  verdictOn(spot: Spot, guess: Guess): RepairRecord['verdict'] {
    const id = idOf(this.holderOf(spot), spot.target, guess);
    const { approved = [], rejected = [] } = this.#rules;
    const isIn = (verdict: RepairRecord['verdict']) => this.#recorded(verdict).some((change) => change.id === id);
    if (approved.includes(id)) return 'approve';
    return rejected.includes(id) || isIn('reject') ? 'reject' : isIn('approve') ? 'approve' : undefined;
  }

  /** False if a person has rejected this very guess. */
  async add(running: RunningAction, spots: Spot[], guess: Guess): Promise<boolean> {
    const { to, was, now, matches } = guess;
    if (spots.some((spot) => this.verdictOn(spot, guess) === 'reject')) {
      this.#context.log(`The site has changed, but the guess at ${now} was rejected before.`);
      return false;
    }
    const before = this.changes.length;
    const screenshot = await markedScreenshot(running, matches);
    for (const spot of spots) {
      const { place, action, target: from } = spot;
      const holder = this.holderOf(spot);
      const verb = [...new Set([action.verb, ...place.key])].join(' ');
      const picture = spot === spots[0] && { screenshot };
      if (holder)
        this.changes.push({ id: idOf(holder, from, guess), spot: place, verb, from, to, holder, was, now, ...picture });
    }
    this.#context.log(`The site has changed. Guessing that ${was} is now ${now}.`);
    return this.changes.length > before;
  }

  repair(sent: string[] = []): Repair {
    const id = shortHash(this.changes.map((change) => change.id).join());
    return { id, changes: this.changes, ...(sent.length > 0 && { sent }) };
  }

  /** Puts the repair into the inbox for a step that does not wait, and yields the warning that says so. */
  leave(): string {
    const { project, runId, step } = this.#context;
    const repair = { ...this.repair(), isLeft: true as const };
    const { id } = repair;
    const command = INBOX_KINDS.repair.command({ id });
    const wording = wordingOfRepair(repair);
    const origin = { runId, workflow: this.#rules.workflow, step, since: new Date().toISOString() };
    keepRepair(project, { item: { id, kind: 'repair', ...wording, repair, ...origin, command } });
    const guessed = this.changes.map(({ from, to }) => `${JSON.stringify(to)} for ${JSON.stringify(from)}`);
    return `The site has changed, and step "${this.#rules.name}" has guessed ${[...new Set(guessed)].join(', ')}. If that is right, run \`${command}\`.`;
  }

  #recorded(verdict: RepairRecord['verdict']): TargetChange[] {
    return this.#records.flatMap((record) => (record.verdict === verdict ? record.item.repair.changes : []));
  }

  /** @param held The one of the change's two targets that its file must hold now. */
  #concerns(change: TargetChange, spot: Spot, held: 'from' | 'to'): boolean {
    if (!isDeepStrictEqual(change.from, spot.target)) return false;
    return isDeepStrictEqual(change.holder, this.holderOf({ ...spot, target: change[held] }));
  }
}

const changed = (action: Action, changes: Pick<TargetChange, 'spot' | 'to'>[]) =>
  changes.reduce((so, { spot, to }) => (spot.action === action.position ? withTarget(so, spot.key, to) : so), action);

/** If the target stays as it is, a person judges the element that it matches. */
const idOf = (holder: Holder | undefined, from: Value, { to, now }: Guess) =>
  shortHash(JSON.stringify([holder, from, to, isDeepStrictEqual(from, to) && now]));
