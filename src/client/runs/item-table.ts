import { wordsFor } from '../../plan/item-words.ts';
import type { Line } from '../../project/folder/line-parts.ts';
import { orUndefined } from '../../protocol/errors.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { ItemNote, RunItem, StepNote } from '../../protocol/run-item.ts';
import type { LineReader } from './growing-file.ts';

interface Row extends RunItem {
  /** Its store and key, by which another run's table knows it. */
  identity?: string;
  /** The keys of its unknown effects, with those of its inner items, by step. */
  doubts?: Map<string, KeyRef>;
  inner: Map<string, Row>;
  /** What each of its steps last did, by label. */
  events: Map<string, StepNote['event']>;
  /** What each of its steps sent, by label. */
  texts: Map<string, string>;
  /** The text that a person was shown, which says more than the fields that it went into. */
  draft?: string;
  /** Its end may have been in lines that are gone, so its status is not to be trusted. */
  isInGap?: boolean;
}

export type TableItem = RunItem & Pick<Row, 'identity' | 'doubts'>;

/** A run's items, as the notes of its item file add up. */
export class ItemTable implements LineReader {
  readonly #outermost = new Map<string, Row>();
  readonly #byLabel = new Map<string, Row>();
  readonly #byIdentity = new Map<string, Row>();
  /** Kept until the next line, since a page asks again and again. */
  #flat?: { isOpen: boolean; items: TableItem[] };

  isAbridged = false;

  skip(): void {
    [this.isAbridged, this.#flat] = [true, undefined];
    for (const row of this.#byLabel.values()) row.isInGap = row.status === 'running' || row.status === 'not reached';
  }

  take({ text }: Pick<Line, 'text'>): void {
    this.#flat = undefined;
    // A crash or a full disk may have torn the line.
    const note = orUndefined((): ItemNote => JSON.parse(text));
    if (note?.kind === 'listed') this.#list(note);
    if (note?.kind === 'step') addStep(this.#around(note.label), note);
    if (note?.kind === 'doubt') this.#addDoubt(note);
    if (note?.kind !== 'status') return;
    const row = this.#byLabel.get(note.label);
    const { status, error = row?.error, earlierRunId } = note;
    if (row) Object.assign(row, { status, error, earlierRunId, isInGap: false });
  }

  /** Every item, each followed by those of the loops within it. */
  items(isOpen: boolean): TableItem[] {
    const flatten = (rows: Map<string, Row>): TableItem[] =>
      [...rows.values()].flatMap((row) => [...(row.isInGap ? [] : [itemOf(row, isOpen)]), ...flatten(row.inner)]);
    if (this.#flat?.isOpen !== isOpen) this.#flat = { isOpen, items: flatten(this.#outermost) };
    return this.#flat.items;
  }

  find(identity: string): TableItem | undefined {
    const row = this.#byIdentity.get(identity);
    return row && itemOf(row, false);
  }

  /** A loop that is tried again lists its items again, which then begin afresh. */
  #list({ label, item, key, store }: Extract<ItemNote, { kind: 'listed' }>): void {
    const outer = this.#around(label);
    const identity = key === undefined ? undefined : JSON.stringify([store, key]);
    const name = wordsFor(item);
    const row: Row = {
      label,
      within: outer?.label,
      name,
      key,
      identity,
      status: 'not reached',
      receipts: [],
      inner: new Map(),
      events: new Map(),
      texts: new Map(),
    };
    (outer?.inner ?? this.#outermost).set(label, row);
    this.#byLabel.set(label, row);
    // Of two items with one key, the first is the one that is done.
    if (identity && (this.#byIdentity.get(identity)?.label ?? label) === label) this.#byIdentity.set(identity, row);
  }

  #addDoubt({ label, ref }: Extract<ItemNote, { kind: 'doubt' }>): void {
    for (let row = this.#byLabel.get(label) ?? this.#around(label); row; row = this.#around(row.label)) {
      row.doubts = (row.doubts ?? new Map()).set(label, ref);
    }
  }

  #around(label: string): Row | undefined {
    for (let end = label.lastIndexOf('].'); end > 0; end = label.lastIndexOf('].', end - 1)) {
      const row = this.#byLabel.get(label.slice(0, end + 1));
      if (row) return row;
    }
    return undefined;
  }
}

function addStep(row: Row | undefined, { label: step, event, text, receipt, error }: StepNote): void {
  if (!row) return;
  row.events.set(step, event);
  if (event === 'asks') row.draft = text ?? row.draft;
  else if (text !== undefined) row.texts.set(step, text);
  if (receipt !== undefined) row.receipts = [...row.receipts.filter((each) => each.step !== step), { step, receipt }];
  if (event === 'failed') Object.assign(row, { step, error });
  // A step that only writes down the result says less than the one that has the receipt.
  else if (row.error === undefined && (receipt !== undefined || row.receipts.length === 0)) row.step = step;
}

function itemOf(row: Row, isOpen: boolean): TableItem {
  const { inner: _, events: __, isInGap: ___, texts, draft, ...item } = row;
  const all = eventsIn(row);
  const shown = { ...item, text: draft ?? ([...new Set(texts.values())].join('\n\n') || undefined) };
  if (item.status === 'running' && isOpen) return shown;
  if (item.status === 'running') {
    // A terminated run had no chance to note the end of its items.
    const error = 'The run was ended during one of its steps, which may have acted.';
    return all.includes('begun') ? { ...shown, status: 'unknown', error } : { ...shown, status: 'stopped' };
  }
  const isRepeat = all.includes('reused') && !all.includes('acted') && !all.includes('failed');
  return item.status === 'done' && isRepeat ? { ...shown, status: 'done before' } : shown;
}

function eventsIn({ events, inner, status }: Row): StepNote['event'][] {
  return [
    ...events.values(),
    ...(status === 'done before' ? ['reused' as const] : []),
    ...[...inner.values()].flatMap(eventsIn),
  ];
}
