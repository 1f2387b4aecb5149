import { addressOf } from '../activities/browser/gate/requests.ts';
import { quoteText } from '../formats/native/quote.ts';
import type { ValueMap } from '../protocol/value.ts';
import { ActionWriter } from './action-writer.ts';
import { isForeseeable } from './foreseeable.ts';
import {
  closesBanner,
  describeGesture,
  type Fill,
  type Gesture,
  isEntry,
  isFill,
  isPress,
  ownWrites,
} from './gesture.ts';
import { columnExpression, identifierFor, unusedName } from './names.ts';
import { Notes } from './notes.ts';
import type { Effect, Part, TaskOutline } from './outline.ts';
import { Placeholders } from './placeholders.ts';
import { Secrets } from './secrets.ts';
import type { Row, Table } from './table.ts';
import { Commented, toYaml } from './to-yaml.ts';

/* Lays an outline out as a definition: its steps, its loop and its head. */

const FIXED_IDS = ['table', 'rows', 'visit', 'logIn'];

export interface Brief {
  id: string;
  platform: string;
  /** The project's folder. */
  root: string;
  /** Everything that was typed into a field for secrets. */
  secrets: string[];
  loop?: { table: Table; row: Row };
  /** The page that proves each effect, by its commit. */
  proofs?: Map<Gesture, string>;
}

export interface Composition {
  text: string;
  variables: Record<string, string>;
  /** What the user should check. The file has each of these as a comment too. */
  notes: string[];
  /** The definition remembers rows, so the user's own must be marked done. */
  hasDedup: boolean;
  /** The gestures of the task, by the id of their step. */
  steps: Map<string, Gesture[]>;
}

export function compose(outline: TaskOutline, brief: Brief): Composition {
  return new Composer(outline, brief).compose();
}

class Composer {
  readonly #outline: TaskOutline;
  readonly #brief: Brief;
  readonly #secrets: Secrets;
  readonly #words: Placeholders;
  readonly #notes: Notes;
  readonly #actions: ActionWriter;
  readonly #steps = new Map<string, Gesture[]>();
  /** Each list that is extracted, as an expression. */
  readonly #lists: Record<string, string> = {};

  constructor(outline: TaskOutline, brief: Brief) {
    this.#outline = outline;
    this.#brief = brief;
    this.#secrets = new Secrets(brief.id, brief.secrets);
    this.#words = new Placeholders(this.#secrets, brief.root);
    this.#notes = new Notes(this.#secrets);
    const given = { loginForm: outline.login?.form ?? [], keyColumn: brief.loop?.table.key };
    this.#actions = new ActionWriter(this.#words, this.#secrets, this.#notes, given);
  }

  compose(): Composition {
    const { id, platform, loop } = this.#brief;
    const { login, parts, leftOut } = this.#outline;
    const first = login ? this.#loginSteps(login) : [];
    this.#words.forgetGiven();
    if (loop)
      this.#words.enterRow(
        loop.table,
        loop.row,
        parts.flatMap(({ gestures }) => gestures.flatMap(enteredBy)),
      );
    const task = parts.map((part) => this.#step(part));
    const hasLists = Object.keys(this.#lists).length > 0;
    const hasDedup = loop !== undefined && !parts.every(onlyReads);
    const result = hasLists ? this.#lists : undefined;
    const steps = loop ? this.#loop(loop.table, task, hasDedup, result) : task;

    const [{ config }, { variables }] = [this.#words, this.#secrets];
    const remarks = [
      ...this.#words.notes,
      ...(leftOut.length > 0
        ? [`Left out, as pawl saw no effect of it: ${leftOut.map(describeGesture).join('; ')}.`]
        : []),
    ].map((note) => this.#notes.add(note));
    const text = toYaml(
      new Commented(
        {
          id,
          platform: quoteText(platform),
          config: new Commented(config, 'Override one with `--set NAME=VALUE`.'),
          steps: [...first, ...steps],
          result: loop ? '{{ items.rows }}' : result,
        },
        `Try it with \`pawl run ${id} --dry-run\`, and run it with \`pawl run ${id}\`.`,
        ...Object.entries(variables).map(([name, what]) => `Put ${name} into .env: ${what}.`),
        ...remarks,
      ),
    );
    return { text, variables, notes: this.#notes.all, hasDedup, steps: this.#steps };
  }

  #loop(table: Table, steps: unknown[], hasDedup: boolean, result: ValueMap | undefined): unknown[] {
    const { usedColumns } = this.#words;
    const unused = Object.keys(table.rows[0] ?? {}).filter(
      (column) => !usedColumns.has(column) && column !== table.key,
    );
    const dedup = new Commented(
      { store: this.#brief.id, key: `{{ ${columnExpression(table.key)} }}` },
      this.#secrets.remark(
        `A row is done once. pawl knows it by its "${table.key}", so keep that unique and unchanged.`,
      ),
    );
    return [
      { id: 'table', read: { path: this.#words.fixedFile(table.path), parse: 'table' } },
      new Commented(
        { id: 'rows', each: '{{ steps.table.rows }}', as: 'row', dedup: hasDedup ? dedup : undefined, steps, result },
        ...(unused.length > 0 ? [this.#notes.add(`No action uses these columns: ${unused.join(', ')}.`)] : []),
      ),
    ];
  }

  /** Chrome is still logged in after the recording, so the form is filled in only when the site shows it. */
  #loginSteps({ way, form }: NonNullable<TaskOutline['login']>): unknown[] {
    const field = this.#words.target((form[0] as Fill).target, { isFixed: true });
    const last = this.#words.target((form.findLast(isFill) as Fill).target, { isFixed: true });
    const visit = way.flatMap((gesture) =>
      this.#actions.of(gesture, { optional: gesture.verb === 'open' ? undefined : true }),
    );
    const probe = { extract: field, min: 1, optional: true, as: 'loginForm' };
    const logIn = [...form.flatMap((gesture) => this.#actions.of(gesture)), { waitFor: last, state: 'hidden' }];
    return [
      new Commented({ id: 'visit', browser: [...visit, probe], readOnly: true }, 'Logs in, if the site asks for that.'),
      { id: 'logIn', if: '{{ steps.visit.loginForm != null }}', browser: logIn, idempotent: true },
    ];
  }

  #step(part: Part): unknown {
    const { gestures, effect } = part;
    const named = effect?.commit ?? gestures.findLast((gesture) => 'target' in gesture);
    const caption =
      named && 'target' in named && typeof named.target !== 'string' ? Object.values(named.target).at(-1) : '';
    const isRead = onlyReads(part);
    const id = unusedName(isRead ? 'look' : identifierFor(this.#secrets.remark(String(caption)), 'send'), [
      ...FIXED_IDS,
      ...this.#steps.keys(),
    ]);
    const opening = effect && this.#opening(part);
    this.#steps.set(id, gestures);

    const browser = gestures.flatMap((gesture) => {
      if (gesture === effect?.commit) return this.#actions.ofCommit(effect);
      if (gesture.verb !== 'extract')
        return this.#actions.of(gesture, { optional: closesBanner(gesture) || undefined });
      const as = unusedName('rows', Object.keys(this.#lists));
      this.#lists[as] = `{{ steps.${id}.${as} }}`;
      return this.#actions.of(gesture, { as });
    });
    if (effect && opening) return { id, browser: [...opening, ...browser], once: this.#once(effect) };
    if (effect)
      return new Commented(
        { id, browser },
        'This goes on in the page as the last step left it, so it cannot have `once`.',
      );
    if (isRead) return { id, browser, readOnly: true };
    const isLast = !this.#outline.parts.slice(this.#outline.parts.indexOf(part)).some((other) => other.effect);
    const advice =
      'pawl saw nothing saved here. If an action does save or send, give it `commit: true`, and the step `once: true`.';
    return new Commented(
      { id, browser },
      ...(isLast && gestures.some((one) => isPress(one) || isEntry(one)) ? [this.#notes.add(advice)] : []),
    );
  }

  /** The actions by which a `once` step starts afresh. Undefined if loading its page again would lose what it holds. */
  #opening(part: Part): unknown[] | undefined {
    const { parts } = this.#outline;
    const [first] = part.gestures;
    if (!first || first.verb === 'open') return [];
    const { commit, write } = parts[parts.indexOf(part) - 1]?.effect ?? {};
    if (!commit || (write?.kind === 'page' && commit.ledTo === write.url && !write.wasRedirected)) return undefined;
    if (
      isForeseeable(
        first.page,
        parts.flatMap(({ gestures }) => gestures),
      )
    )
      return [{ open: this.#words.address(first.page) }];
    const earlier = [...this.#steps.keys()].at(-1);
    const advice = `The site made the page at ${addressOf({ url: first.page })}. Check that the \`url\` of step "${earlier}" is that page.`;
    return [new Commented({ open: `{{ steps.${earlier}.url }}` }, this.#notes.add(advice))];
  }

  #once({ commit, entries }: Effect): unknown {
    const proof = this.#brief.proofs?.get(commit);
    if (proof)
      return new Commented({ proof: this.#words.address(proof) }, 'After a crash, pawl looks there for the text.');
    if (!entries.some(isFill)) return true;
    const advice =
      'pawl found no page that shows the typed text. Name one as `once: { proof: URL }`, or a crash here takes you to settle it.';
    return new Commented(true, this.#notes.add(advice));
  }
}

const enteredBy = (gesture: Gesture) =>
  isFill(gesture) ? [gesture.text] : gesture.verb === 'select' ? gesture.options.flatMap(Object.values) : [];

const onlyReads = ({ gestures, effect }: Part) =>
  !effect &&
  gestures.some(({ verb }) => verb === 'extract' || verb === 'download') &&
  !gestures.some((gesture) => isEntry(gesture) && ownWrites(gesture).length > 0);
