import { addressOf } from '../activities/browser/gate/requests.ts';
import { joinQuoted, quoteText, quoteValue } from '../formats/native/quote.ts';
import { describeTarget } from '../project/chrome/locate.ts';
import type { ValueMap } from '../protocol/value.ts';
import { isForeseeable } from './foreseeable.ts';
import {
  addedText,
  closesBanner,
  describeGesture,
  type Fill,
  type Gesture,
  isEntry,
  isFill,
  isPress,
  isSecret,
  keepsPart,
  ownWrites,
  type Write,
} from './gesture.ts';
import { camelCase, columnExpression, unusedName } from './names.ts';
import type { Effect, Outline, Part } from './outline.ts';
import { Placeholders } from './placeholders.ts';
import { Secrets } from './secrets.ts';
import type { Row, Table } from './table.ts';
import { Commented, toYaml } from './to-yaml.ts';

/* Writes the definition for an outline. */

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

export function compose(outline: Outline, brief: Brief): Composition {
  return new Composer(outline, brief).compose();
}

class Composer {
  readonly #outline: Outline;
  readonly #brief: Brief;
  readonly #secrets: Secrets;
  readonly #words: Placeholders;
  readonly #notes: string[] = [];
  readonly #steps = new Map<string, Gesture[]>();
  /** Each list that is extracted, as an expression. */
  readonly #lists: Record<string, string> = {};

  constructor(outline: Outline, brief: Brief) {
    this.#outline = outline;
    this.#brief = brief;
    this.#secrets = new Secrets(brief.id, brief.secrets);
    this.#words = new Placeholders(this.#secrets, brief.root);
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
    ].map((note) => this.#note(note));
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
    return { text, variables, notes: this.#notes, hasDedup, steps: this.#steps };
  }

  #note(text: string): string {
    const note = this.#secrets.remark(text);
    if (!this.#notes.includes(note)) this.#notes.push(note);
    return note;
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
        ...(unused.length > 0 ? [this.#note(`No action uses these columns: ${unused.join(', ')}.`)] : []),
      ),
    ];
  }

  /** Chrome is still logged in after the recording, so the form is filled in only when the site shows it. */
  #loginSteps({ way, form }: NonNullable<Outline['login']>): unknown[] {
    const field = this.#words.target((form[0] as Fill).target, { isFixed: true });
    const last = this.#words.target((form.findLast(isFill) as Fill).target, { isFixed: true });
    const visit = way.flatMap((gesture) =>
      this.#actions(gesture, { optional: gesture.verb === 'open' ? undefined : true }),
    );
    const probe = { extract: field, min: 1, optional: true, as: 'loginForm' };
    const logIn = [...form.flatMap((gesture) => this.#actions(gesture)), { waitFor: last, state: 'hidden' }];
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
    const id = unusedName(isRead ? 'look' : camelCase(this.#secrets.remark(String(caption)), 'send'), [
      ...FIXED_IDS,
      ...this.#steps.keys(),
    ]);
    const opening = effect && this.#opening(part);
    this.#steps.set(id, gestures);

    const browser = gestures.flatMap((gesture) => {
      if (gesture === effect?.commit) return this.#commit(effect);
      if (gesture.verb !== 'extract') return this.#actions(gesture, { optional: closesBanner(gesture) || undefined });
      const as = unusedName('rows', Object.keys(this.#lists));
      this.#lists[as] = `{{ steps.${id}.${as} }}`;
      return this.#actions(gesture, { as });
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
      ...(isLast && gestures.some((one) => isPress(one) || isEntry(one)) ? [this.#note(advice)] : []),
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
    return [new Commented({ open: `{{ steps.${earlier}.url }}` }, this.#note(advice))];
  }

  #once({ commit, entries }: Effect): unknown {
    const proof = this.#brief.proofs?.get(commit);
    if (proof)
      return new Commented({ proof: this.#words.address(proof) }, 'After a crash, pawl looks there for the text.');
    if (!entries.some(isFill)) return true;
    const advice =
      'pawl found no page that shows the typed text. Name one as `once: { proof: URL }`, or a crash here takes you to settle it.';
    return new Commented(true, this.#note(advice));
  }

  #commit({ commit, write, isUnsure }: Effect): unknown[] {
    const why = write
      ? `It sent ${describeWrite(write)}, which holds no typed text`
      : 'The recording does not show what it sent';
    const doubt = `pawl cannot tell whether "${describeGesture(commit)}" has an effect. ${why}. If it has none, remove \`commit\` and \`once\`.`;
    const actions = this.#actions(commit, { commit: true }, isUnsure ? [this.#note(doubt)] : []);
    // Such a page may show success before it has sent anything.
    const answer = write?.kind === 'request' &&
      !commit.ledTo && { response: this.#glob(write.url), method: write.method };
    const sign = commit.sign && { waitFor: this.#words.target({ text: commit.sign.text }) };
    return [...actions, answer, sign].filter(Boolean);
  }

  /** The path of a request, with a star for each id that the site has made. */
  #glob(url: string): string {
    const pieces = this.#words.piecesOf(addressOf({ url }));
    const starred = (text: string) =>
      text.replace(/[^/]*(\d|[*{}])[^/]*/g, (part) => (/^v\d$/.test(part) ? part : '*'));
    return joinQuoted(pieces.map((piece) => (typeof piece === 'string' ? starred(piece) : piece)));
  }

  #actions(gesture: Gesture, extra: object = {}, comments: string[] = []): unknown[] {
    if (gesture.verb === 'unrecorded')
      return [new Commented(undefined, this.#note(`Not recorded here: ${gesture.what}.`))];
    const [write] =
      isPress(gesture) && !('commit' in extra) && !this.#outline.login?.form.includes(gesture)
        ? ownWrites(gesture)
        : [];
    const keys = this.#keysOf(gesture, comments);
    const after = { follow: gesture.openedTab ? true : undefined, dialog: gesture.acceptedDialog && 'accept' };
    const aside =
      write && !closesBanner(gesture)
        ? [this.#secrets.remark(`This also sent ${describeWrite(write)}, which pawl takes for a draft.`)]
        : [];
    return [new Commented({ ...keys, ...after, ...extra }, ...comments, ...aside)];
  }

  #keysOf(gesture: Exclude<Gesture, { verb: 'unrecorded' }>, comments: string[]): object {
    const words = this.#words;
    switch (gesture.verb) {
      case 'open':
        return { open: words.opened(gesture.url) };
      case 'click':
        return { click: words.target(gesture.target), double: gesture.isDouble };
      case 'hover':
        return { hover: words.target(gesture.target) };
      case 'press':
        return { press: quoteText(gesture.key) };
      case 'fill':
        return this.#entry(gesture, comments);
      case 'check':
        return { check: words.target(gesture.target), checked: gesture.checked ? undefined : false };
      case 'select': {
        const values = gesture.options.map(({ label, value }) =>
          words.isCell(value) ? words.shown(value) : words.shown(label),
        );
        return {
          select: words.target(gesture.target, { isFixed: true }),
          value: values.length === 1 ? values[0] : values,
        };
      }
      case 'drag':
        return { drag: words.target(gesture.target), to: words.target(gesture.to) };
      case 'upload':
        return {
          upload: words.target(gesture.target, { isFixed: true }),
          files: gesture.files.map((file) => words.file(file)),
        };
      case 'download':
        return {
          download: words.target(gesture.target),
          saveTo: words.download(gesture.name, this.#brief.loop?.table.key),
        };
      case 'extract': {
        const { target, fields, more } = gesture;
        const fixed = { isFixed: true };
        return {
          extract: words.target(target, fixed),
          fields: quoteValue(fields),
          more: more && words.target(more, fixed),
          min: 1,
        };
      }
    }
  }

  /** A text that the field held already is the site's, and may be another for the next row. */
  #entry(fill: Fill, comments: string[]): object {
    const target = this.#words.target(fill.target, { isFixed: true });
    const added = this.#words.isCell(fill.text) || isSecret(fill) ? undefined : addedText(fill);
    if (added) {
      // A cell is matched without the line break or the space ahead of it.
      const [gap = ''] = /^\s*/.exec(added) ?? [];
      const entry = this.#words.entry(fill, added.trimStart());
      return { fill: target, ...entry, ...('text' in entry && { text: gap + entry.text }), append: true };
    }
    if (keepsPart(fill) && !this.#words.isCell(fill.text)) {
      comments.push(
        this.#note(`You changed a part of ${describeTarget(fill.target)}, but this replaces all that it holds.`),
      );
    }
    return { fill: target, ...this.#words.entry(fill) };
  }
}

const enteredBy = (gesture: Gesture) =>
  isFill(gesture) ? [gesture.text] : gesture.verb === 'select' ? gesture.options.flatMap(Object.values) : [];

const describeWrite = (write: Write) =>
  write.kind === 'message' ? 'a WebSocket message' : `${write.method} ${addressOf(write)}`;

const onlyReads = ({ gestures, effect }: Part) =>
  !effect &&
  gestures.some(({ verb }) => verb === 'extract' || verb === 'download') &&
  !gestures.some((gesture) => isEntry(gesture) && ownWrites(gesture).length > 0);
