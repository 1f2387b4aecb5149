import { inPage } from '../../project/chrome/in-page.ts';
import { ignoreNavigation } from '../../project/chrome/locate.ts';
import { fill } from './fill.ts';
import { holdsLines, holdsText, isNumber } from './holds-text.ts';
import { type FieldState, type Filled, readField } from './read-field.ts';
import type { RunningAction } from './running-action.ts';
import type { StepWrites } from './step-writes.ts';

interface Entry extends Filled {
  /** A click or a key has come since, which may have been meant to change or clear the field. */
  isUsed?: true;
  /** Another control has been set since, from which the page may have worked this field out anew. */
  mayFollow?: true;
  /** It holds a number, and has been looked at after losing the focus. */
  wasLeft?: true;
}

/**
 * The fields that a step has filled. A page's script that arrives late may empty them, and a mask may rewrite one as
 * it loses the focus, so they are looked at again when the page is about to be told to use them.
 */
export class FilledFields {
  /** What has been typed into password fields. */
  readonly passwords: string[] = [];
  readonly #writes: StepWrites;
  #entries: Entry[] = [];

  constructor(writes: StepWrites) {
    this.#writes = writes;
  }

  add(filled: Filled): void {
    this.noteEntry(filled.after, filled.text);
    this.#entries.push(filled);
  }

  /** A field gets another text, so what it was filled with before counts no more. */
  noteEntry({ formerIds, isPassword }: FieldState, text: string): void {
    this.#entries = this.#entries.filter(({ id }) => !formerIds?.includes(id));
    if (isPassword) this.passwords.push(text);
  }

  /** Whether a write has carried the text off. One whose body is not known may have. */
  hasSent({ text, at }: Filled): boolean {
    const encoded = String(new URLSearchParams({ _: text })).slice(2);
    const spellings = [text, JSON.stringify(text).slice(1, -1), encoded, encoded.replaceAll('+', '%20')];
    const carries = (body?: string) => body === undefined || spellings.some((spelling) => body.includes(spelling));
    return this.#writes.sent.some(({ startedAt, body }) => startedAt > at && carries(body));
  }

  /** The step has left the page, or changed the fields by other means. */
  forget(): void {
    this.#entries = [];
  }

  get hasUnused(): boolean {
    return this.#entries.some(({ isUsed }) => !isUsed);
  }

  get hasUsed(): boolean {
    return this.#entries.some(({ isUsed }) => isUsed);
  }

  noteChoice(): void {
    for (const entry of this.#entries) entry.mayFollow = true;
  }

  noteUse(): void {
    for (const entry of this.#entries) entry.isUsed = true;
  }

  /**
   * Fills in again what has been lost, and fails if that does not hold. Yields whether anything had been lost.
   * @param all Also look at the fields that a click or a key has come after.
   * @param leaves The next input takes the focus out of the field.
   */
  async restore(running: RunningAction, { all, leaves }: { all: boolean; leaves: boolean }): Promise<boolean> {
    const due = this.#entries.filter((entry) => (all || !entry.isUsed) && entry.at > running.tab.gate.loadedAt);
    const findLost = async () => {
      const verdicts = await Promise.all(due.map((entry) => this.#hasLostText(entry, leaves)));
      return due.filter((_, index) => verdicts[index]);
    };
    const lost = await findLost();
    if (lost.length === 0) return false;
    // Blocks that a paste has made cannot be emptied without those around them.
    if (!lost.some(({ after }) => after.isSpread)) {
      running.context.log('The page had changed a field after it was filled, so that is filled again.');
      // A key goes where the focus is, which was in the last field.
      const focused = leaves ? [] : due.slice(-1).filter(({ isUsed }) => !isUsed);
      for (const entry of new Set([...lost, ...focused]))
        Object.assign(entry, await fill(running, entry.field, entry.text));
      if ((await findLost()).length === 0) return true;
    }
    throw new Error(
      'The page has changed a field after it was filled. If a mask did that, write the text as the page does.',
    );
  }

  async #hasLostText(entry: Entry, leaves: boolean): Promise<boolean> {
    const { field, text, before, after, at, isUsed, mayFollow } = entry;
    if (leaves && !isUsed && after.kind === 'input' && isNumber(text)) {
      await inPage(field, blur, null).catch(ignoreNavigation);
      entry.wasLeft = true;
    }
    const now = await stateOf(entry);
    if (!now || now.isGone || stillHolds(now, entry)) return false;
    const isEmpty = holdsText(now, '');
    // A mask that works as the field is left has had no turn yet, if only a key has come since.
    if ((isUsed || mayFollow) && !isEmpty && now.text !== before) return !entry.wasLeft && !mayFollow && isNumber(text);
    if (!isUsed) return !(isEmpty && this.hasSent(entry));
    // A click may have sent the text, brought the next page of a form, or made a tag or a chosen suggestion of it.
    if (!now.isSame || this.#writes.sent.some(({ startedAt }) => startedAt > at)) return false;
    return now.kind !== 'input' || !(await inPage(field, isTakenUp, text.trim().toLowerCase()));
  }
}

const stateOf = ({ field, id }: Entry) => readField(field, { id }).catch(ignoreNavigation);

const blur = ([match]: Element[]) => match instanceof HTMLElement && match.blur();

function isTakenUp([match]: Element[], text: string): boolean {
  if (match?.closest('[role=combobox], [aria-autocomplete]')) return true;
  // biome-ignore lint/performance/useDomNodeTextContent: only what a reader sees counts
  return document.body.innerText.toLowerCase().includes(text);
}

/** An editor that draws only the lines in view shows other lines once it has been scrolled. */
function stillHolds(now: FieldState, { text, after }: Entry): boolean {
  if (now.text === after.text || holdsText(now, text) || holdsLines(now, text)) return true;
  const drawsAll = holdsText(after, text) || holdsLines(after, text);
  return !drawsAll && now.text.trim() !== '' && now.text.split('\n').every((line) => text.includes(line));
}
