import type { Place } from '../source/place.ts';
import { quote } from '../wording.ts';

/** Names that an expression may use, each with its members where they are fixed. */
type Names = Record<string, string[] | null>;

export const RUN_FIELDS = ['id', 'startedAt', 'dryRun', 'practice', 'agent', 'usage'];
const GLOBALS: Names = { config: null, input: null, vars: null, previous: null, run: RUN_FIELDS };
const BY_STEP_ID = ['steps', 'errors', 'items'];

/** The names that an item of `each` would hide. */
export const BUILT_IN_NAMES = [...Object.keys(GLOBALS), ...BY_STEP_ID, 'index', 'self', 'error'];

/** The steps that see each other. */
interface Level {
  steps: { id: string; place: Place }[];
  /** A step could not be read, so there may be more ids. */
  incomplete: boolean;
}

const newLevel = (): Level => ({ steps: [], incomplete: false });

/** What expressions can see at some point of a definition. It is complete once the whole definition is compiled. */
export class Scope {
  readonly #own: Level;
  readonly #outer: Level[];

  constructor(
    readonly names: Names = GLOBALS,
    own: Level = newLevel(),
    outer: Level[] = [],
  ) {
    this.#own = own;
    this.#outer = outer;
  }

  with(names: Names): Scope {
    return new Scope({ ...this.names, ...names }, this.#own, this.#outer);
  }

  /** A scope whose steps this one does not see. */
  nested(names: Names): Scope {
    return new Scope({ ...this.names, ...names }, newLevel(), [...this.#outer, this.#own]);
  }

  declare(id: string, place: Place): void {
    this.#own.steps.push({ id, place });
  }

  markIncomplete(): void {
    this.#own.incomplete = true;
  }

  reportDuplicate(id: string, place: Place): void {
    const first = this.#visibleSteps().find((step) => step.id === id);
    if (!first || first.place === place) return;
    const message = `The id ${quote(id)} is also used on line ${first.place.position.line}.`;
    place.error(message, `Rename one of the two steps, so that steps.${id} means one thing.`);
  }

  known(): { names: string[]; fields: Record<string, string[]> } {
    const complete = [...this.#outer, this.#own].every(({ incomplete }) => !incomplete);
    const ids = complete ? this.#visibleSteps().map(({ id }) => id) : null;
    const all = Object.entries({ ...Object.fromEntries(BY_STEP_ID.map((name) => [name, ids])), ...this.names });
    const fields = Object.fromEntries(all.flatMap(([name, members]) => (members ? [[name, members]] : [])));
    return { names: all.map(([name]) => name), fields };
  }

  #visibleSteps(): Level['steps'] {
    return [...this.#outer, this.#own].flatMap(({ steps }) => steps);
  }
}

const KEYWORDS = new Set(
  (
    'true false null in as break const continue else for function if import let loop package namespace return var ' +
    'void while __proto__ prototype constructor'
  ).split(' '),
);

/** Whether expressions reserve this word. */
export const isKeyword = (word: string) => KEYWORDS.has(word);
