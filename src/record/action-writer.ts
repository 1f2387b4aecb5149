import { addressOf } from '../activities/browser/gate/requests.ts';
import { joinQuoted, quoteText, quoteValue } from '../formats/native/quote.ts';
import { describeTarget } from '../project/chrome/locate.ts';
import {
  addedText,
  closesBanner,
  describeGesture,
  type Fill,
  type Gesture,
  isPress,
  isSecret,
  keepsPart,
  ownWrites,
  type Write,
} from './gesture.ts';
import type { Notes } from './notes.ts';
import type { Effect } from './outline.ts';
import type { Placeholders } from './placeholders.ts';
import type { Secrets } from './secrets.ts';
import { Commented } from './to-yaml.ts';

interface Given {
  /** What these gestures send is a login, and no draft. */
  loginForm: Gesture[];
  /** The column that tells the table's rows apart, if the definition loops. */
  keyColumn?: string;
}

/** Writes each gesture as the browser actions that do it again. */
export class ActionWriter {
  readonly #words: Placeholders;
  readonly #secrets: Secrets;
  readonly #notes: Notes;
  readonly #given: Given;

  constructor(words: Placeholders, secrets: Secrets, notes: Notes, given: Given) {
    this.#words = words;
    this.#secrets = secrets;
    this.#notes = notes;
    this.#given = given;
  }

  /** The action that saves, and the waits for its success. */
  ofCommit({ commit, write, isUnsure }: Effect): unknown[] {
    const why = write
      ? `It sent ${describeWrite(write)}, which holds no typed text`
      : 'The recording does not show what it sent';
    const doubt = `pawl cannot tell whether "${describeGesture(commit)}" has an effect. ${why}. If it has none, remove \`commit\` and \`once\`.`;
    const actions = this.of(commit, { commit: true }, isUnsure ? [this.#notes.add(doubt)] : []);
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

  of(gesture: Gesture, extra: object = {}, comments: string[] = []): unknown[] {
    if (gesture.verb === 'unrecorded')
      return [new Commented(undefined, this.#notes.add(`Not recorded here: ${gesture.what}.`))];
    const [write] =
      isPress(gesture) && !('commit' in extra) && !this.#given.loginForm.includes(gesture) ? ownWrites(gesture) : [];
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
          saveTo: words.download(gesture.name, this.#given.keyColumn),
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
        this.#notes.add(`You changed a part of ${describeTarget(fill.target)}, but this replaces all that it holds.`),
      );
    }
    return { fill: target, ...this.#words.entry(fill) };
  }
}

const describeWrite = (write: Write) =>
  write.kind === 'message' ? 'a WebSocket message' : `${write.method} ${addressOf(write)}`;
