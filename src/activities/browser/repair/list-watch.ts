import type { Target } from '../../../formats/native/schema/evaluated.ts';
import { askPage } from '../../../project/chrome/ask-page.ts';
import { alternativesOf, ignoreNavigation, locateNow } from '../../../project/chrome/locate.ts';
import { stoodBeside } from '../../../project/chrome/repair/likeness.ts';
import {
  isFilter,
  proposeField,
  proposeList,
  rememberList,
  type Successor,
} from '../../../project/chrome/repair/propose-list.ts';
import { describeElement, type Hide, rememberMatch } from '../../../project/chrome/repair/remember-element.ts';
import { count } from '../../../protocol/clip.ts';
import { isMap, type Value } from '../../../protocol/value.ts';
import type { Action } from '../action.ts';
import { isEnabled } from '../find-element.ts';
import { type Row, readRows, type Screen } from '../read-rows.ts';
import type { RunningAction } from '../running-action.ts';
import type { Guesses } from './guesses.ts';
import { inPlaceOf, type Spot } from './spots.ts';
import type { Match, TargetMemory } from './target-memory.ts';

type Extract = Action<'extract'>;

/** Tells a list that has changed from one that is empty, lacks a field today, or has only one page. */
export class ListWatch {
  readonly #guesses: Guesses;
  readonly #memory: TargetMemory;
  readonly #hide: Hide;

  constructor(guesses: Guesses, memory: TargetMemory, hide: Hide) {
    this.#guesses = guesses;
    this.#memory = memory;
    this.#hide = hide;
  }

  /** What to remember of the screen, by the keys that are due. */
  async matchesOn(action: Extract, { matches, rows }: Screen): Promise<[key: string, Match][]> {
    const due = (key: string) => this.#spots(action, key).filter((spot) => this.#memory.isDue(spot.key));
    const [[own], fields] = [due('extract'), due('fields').filter((spot) => selectorOf(spot.target) !== '')];
    if (rows.length === 0 || (!own && fields.length === 0)) return [];
    const [shape, element] = await Promise.all([
      rememberList(
        matches,
        fields.map(({ target }) => selectorOf(target)),
      ),
      own && rows.length === 1 ? rememberMatch(matches, this.#hide) : undefined,
    ]);
    if (!shape) return [];
    const cells = fields
      .filter(({ place }) => !lacks(rows, place.key[1]))
      .map(({ key, target }): [string, Match] => [key, { field: shape.fields[selectorOf(target)] }]);
    return own ? [[own.key, { list: { ...shape, fields: {} }, element }], ...cells] : cells;
  }

  /** Whether the screen lacks rows or a field that it had. */
  misses(action: Extract, { rows }: Screen): boolean {
    if (rows.length > 0) return this.#missingFields(action, rows).length > 0;
    return this.#spots(action, 'extract').some(({ key }) => this.#memory.recall(key).list);
  }

  hadMore(action: Extract): boolean {
    return this.#spots(action, 'more').some(({ key }) => this.#memory.recall(key).element);
  }

  /**
   * Guesses at the rows, and yields whether it has.
   * @param twins The targets that take the guess, of which `spot` is the `extract`'s.
   * @throws Error if several lists are its like.
   */
  async guessRows(running: RunningAction, spot: Spot, twins: Spot[]): Promise<boolean> {
    const was = this.#memory.recall(spot.key).list;
    if (!was || !this.#guesses.holderOf(spot)) return false;
    const written = alternativesOf(spot.target as Target).map((one) =>
      typeof one === 'string' ? one : JSON.stringify(one),
    );
    const now = this.#clear(await proposeList(running.page, was, written.join()).catch(ignoreNavigation), 'rows');
    if (!now) return false;
    const words = { was: `a list of ${count(was.count, 'row')}`, now: `a list of ${count(now.count, 'row')}` };
    return this.#guesses.add(running, twins, {
      to: inPlaceOf(spot.target, now.selector),
      matches: now.matches,
      ...words,
    });
  }

  /** Guesses at the fields that the rows, as they are named by now, have lost. */
  async guessFields(running: RunningAction, action: Extract): Promise<void> {
    const mended = () => this.#guesses.mended(action) as Extract;
    const { matches, rows } = await readRows(running.page, mended().extract, mended().fields ?? {});
    for (const spot of this.#missingFields(action, rows)) {
      const was = this.#memory.recall(spot.key).field;
      const what = `the field "${spot.place.key[1]}"`;
      if (!was || isFilter(selectorOf(spot.target)) || !this.#guesses.holderOf(spot)) continue;
      // A link's text and its address are two fields with one selector, and move together.
      const others = Object.entries(action.fields ?? {}).filter(
        ([, field]) => selectorOf(field) !== selectorOf(spot.target),
      );
      const taken = others.map(([name]) => selectorOf(mended().fields?.[name] ?? ''));
      const now = this.#clear(await proposeField(matches, was, taken), what);
      if (!now) continue;
      const to = isMap(spot.target) ? { ...spot.target, selector: now.selector } : now.selector;
      await this.#guesses.add(running, [spot], {
        to,
        matches: now.matches,
        was: what,
        now: JSON.stringify(now.selector),
      });
    }
  }

  /** Guesses at the "next" control, if the first page had one and now has another. */
  async guessMore(running: RunningAction, action: Extract): Promise<void> {
    const [spot] = this.#spots(action, 'more');
    const was = spot && this.#memory.recall(spot.key).element;
    const find = (target: Target, visible: boolean) => locateNow(running.page, target, { visible });
    if (!was || (await find(spot.target as Target, false)) || !this.#guesses.holderOf(spot)) return;
    const rows = await find((this.#guesses.mended(action) as Extract).extract, false);
    const [list] = rows ? await askPage({ ...rows, all: rows.first }, 'listsAround') : [];
    const matches = list?.more && (await find(list.more, true));
    const now = matches && (await isEnabled(matches)) && (await rememberMatch(matches, this.#hide));
    if (!list?.more || !matches || !now || stoodBeside(was, now) || /disabled/i.test(now.classes + now.within)) return;
    const words = { was: describeElement(was), now: describeElement(now) };
    await this.#guesses.add(running, [spot], { to: inPlaceOf(spot.target, list.more), matches, ...words });
  }

  #spots(action: Extract, key: string): Spot[] {
    return action.optional ? [] : this.#guesses.open(action).filter(({ place }) => place.key[0] === key);
  }

  #missingFields(action: Extract, rows: Row[]): Spot[] {
    const isMissing = ({ key, place }: Spot) => this.#memory.recall(key).field && lacks(rows, place.key[1]);
    return rows.length > 0 ? this.#spots(action, 'fields').filter(isMissing) : [];
  }

  #clear(successor: Successor, what: string): Exclude<Successor, 'unclear'> {
    if (successor === undefined) return undefined;
    if (successor !== 'unclear' && this.#hide(successor.selector) === successor.selector) return successor;
    throw new Error(
      `The site has changed: it had ${what} last time, and the page has their like under another name. ` +
        '`pawl inspect` shows the lists of a page.',
    );
  }
}

const selectorOf = (field: Value) => String((isMap(field) ? field.selector : field) ?? '');

const lacks = (rows: Row[], name = '') =>
  rows.every(({ [name]: cell }) => cell === null || (Array.isArray(cell) && cell.length === 0));
