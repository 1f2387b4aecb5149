import { basename } from 'node:path';
import { addressOf } from '../activities/browser/gate/requests.ts';
import { soughtIn } from '../plan/words.ts';
import type { OneTarget } from '../project/chrome/locate.ts';
import {
  type Act,
  type Fill,
  type Gesture,
  hasSameTarget,
  isEntry,
  isFill,
  isPress,
  isSecret,
  type Write,
} from './gesture.ts';
import type { Hindsight } from './messages.ts';

/** A page may save this long after the click, as one that gathers its changes does. */
const LATEST_WRITE_MS = 5000;
/** A popup that closes this soon after a click has closed itself. */
const SELF_CLOSING_MS = 1000;
/** A request holds a text if it holds this many of its first words. */
const TELLING_WORDS = 8;
const GRAPHQL_WRITE = /"query"\s*:\s*"\s*mutation\b/;

/** Fewer keys in a row are a shortcut, such as "g i". */
const LETTERS_OF_TEXT = 3;
const HIDDEN_TYPING = 'typing into a field that the page hides from it';

/** What the user has done so far, as the browser reports it. It does no I/O. */
export class Recording {
  readonly gestures: Gesture[] = [];
  /** Every page that a tab has shown, and how many gestures there were by then. */
  readonly visits: { url: string; after: number }[] = [];
  /** The addresses that a page has read by itself, so that a GET there is harmless. */
  readonly fetched = new Set<string>();
  /** By the spell of typing. These outlast Undo, since a page may go on showing them. */
  readonly secrets = new Map<string, string>();

  readonly #pages = new Map<string, string>();
  readonly #routines = new Set<string>();
  readonly #selfClosed = new Set<string>();
  /** The gesture that what happens now follows from. */
  #cause?: Gesture;

  get last(): Gesture | undefined {
    return this.gestures.at(-1);
  }

  add(act: Act & Pick<Gesture, 'element'>, tab: string, at = Date.now()): void {
    const { last } = this;
    const gesture: Gesture = { ...act, tab, page: this.#pages.get(tab) ?? '', at, writes: [] };
    if (isSecret(gesture)) this.secrets.set(gesture.spell, gesture.text);
    if (isFill(gesture) ? this.#correct(gesture) : this.#hideKeys(gesture)) return;
    if (last && last.tab !== tab && last.openedTab !== tab && !this.#selfClosed.has(last.tab)) gesture.leftPopup = true;
    if (last?.verb === 'open' || last?.ledTo || (last?.isFirstOnPage && last.closedOverlay))
      gesture.isFirstOnPage = true;
    this.gestures.push(gesture);
    this.#cause = gesture;
  }

  /** Typing on in a field changes the text that it was given before. */
  #correct(fill: Fill): boolean {
    const goesOn = (earlier: Gesture): earlier is Fill =>
      isFill(earlier) &&
      (earlier.spell === fill.spell ||
        (fill.before !== '' &&
          earlier.text.trim() === fill.before.trim() &&
          (earlier.field === fill.field || hasSameTarget(earlier, fill))));
    const earlier = this.gestures.findLast(goesOn);
    if (!earlier) return false;
    // A password that has been corrected stays a secret.
    Object.assign(earlier, {
      spell: fill.spell,
      text: fill.text,
      purpose: isSecret(earlier) ? earlier.purpose : fill.purpose,
    });
    earlier.at = fill.at;
    this.#cause = earlier;
    return true;
  }

  /** Letters that go to no field that pawl can see may be a password. */
  #hideKeys(gesture: Gesture): boolean {
    const isLetter = (one: Gesture) => one.verb === 'press' && ([...one.key].length === 1 || one.key === 'Space');
    const isHidden = this.last?.verb === 'unrecorded' && this.last.what === HIDDEN_TYPING;
    if (!isLetter(gesture) || isHidden) return isLetter(gesture);
    const run = this.gestures.slice(1 - LETTERS_OF_TEXT);
    if (run.length < LETTERS_OF_TEXT - 1 || !run.every(isLetter)) return false;
    const { tab, page, at } = gesture;
    this.gestures.splice(-run.length, run.length, {
      verb: 'unrecorded',
      what: HIDDEN_TYPING,
      tab,
      page,
      at,
      writes: [],
    });
    return true;
  }

  reconsider(was: Hindsight): void {
    const { last } = this;
    if (!isPress(last) || last !== this.#cause) return;
    if (was === 'no-gesture') this.undo();
    else if (was === 'double') last.isDouble = true;
    else last[was === 'changed-page' ? 'changedPage' : 'closedOverlay'] = true;
  }

  undo(): Gesture | undefined {
    this.#cause = undefined;
    return this.gestures.length > 1 ? this.gestures.pop() : undefined;
  }

  setNextControl(target: OneTarget): void {
    if (this.last?.verb === 'extract') this.last.more = target;
  }

  /** @param isLoad The tab has loaded a document, and not only changed its address. */
  noteAddress(tab: string, url: string, isLoad: boolean): void {
    this.#pages.set(tab, url);
    this.visits.push({ url, after: this.gestures.length });
    if (!isLoad || this.#cause?.tab !== tab) return;
    this.#cause.ledTo = url;
    // What a page sends as it loads is no answer to the click.
    this.#cause = undefined;
  }

  /**
   * @param isForeign It goes to another site or over a socket, and so counts only if it holds an entry.
   * @returns The write, if a gesture is answerable for it.
   */
  noteRequest(
    request: Pick<Write, 'method' | 'url' | 'kind'>,
    body: string,
    { isForeign = false, at = Date.now() } = {},
  ): Write | undefined {
    const cause = this.#cause && at - this.#cause.at < LATEST_WRITE_MS ? this.#cause : undefined;
    const address = `${request.method} ${addressOf(request)}`;
    if (!cause || cause.verb === 'open') {
      this.#routines.add(address);
      return undefined;
    }
    const sent = ` ${soughtIn(readable(`${request.url}\n${body}`)).join(' ')} `;
    const carries = this.gestures.filter((gesture) => this.#isHeldBy(gesture, sent));
    const isRoutine =
      isForeign || (request.kind !== 'page' && this.#routines.has(address) && !GRAPHQL_WRITE.test(body));
    const write = { ...request, carries, isRoutine, isForeign };
    cause.writes.push(write);
    return carries.length > 0 || !isRoutine ? write : undefined;
  }

  #isHeldBy(gesture: Gesture, sent: string): boolean {
    const text = isFill(gesture) ? gesture.text : gesture.verb === 'upload' ? basename(gesture.files[0] ?? '') : '';
    const words = soughtIn(readable(text)).slice(0, TELLING_WORDS);
    const isRetyped = this.gestures.findLast((other) => isFill(other) && other.text === text) !== gesture;
    return (
      isEntry(gesture) && words.length > 0 && sent.includes(` ${words.join(' ')} `) && !(isFill(gesture) && isRetyped)
    );
  }

  notePopup(tab: string, url: string): void {
    this.#pages.set(tab, url);
    if (isPress(this.last)) this.last.openedTab = tab;
  }

  noteClosed(tab: string, at = Date.now()): void {
    const { last } = this;
    if (last?.tab === tab && last.verb !== 'extract' && at - last.at < SELF_CLOSING_MS) this.#selfClosed.add(tab);
  }

  /** The user may have read it for long, so the time for the click's writes starts anew. */
  noteAcceptedDialog(at = Date.now()): void {
    if (this.last) Object.assign(this.last, { acceptedDialog: true, at });
  }

  /** Yields false unless a click has started the download. */
  noteDownload(name: string): boolean {
    const { last } = this;
    if (last?.verb !== 'click') return false;
    this.gestures.splice(-1, 1, { ...last, verb: 'download', name, openedTab: undefined });
    return true;
  }
}

/** The words of a form, an address or JSON, with their escapes undone and all else made a space. */
function readable(text: string): string {
  return text
    .replace(/(%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString())
    .replace(/\\+u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\\+[nrt]|<[^<>]*>|&#?\w+;/g, ' ')
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ');
}
