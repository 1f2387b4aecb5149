import { basename, dirname } from 'node:path';
import { joinQuoted, quoteConfig, quoteText } from '../formats/native/quote.ts';
import type { OneTarget } from '../project/chrome/locate.ts';
import { cutAddress, cutSelector, cutText, isMistyped, isSameText, type Piece, restOf, type StandIn } from './cells.ts';
import { type Fill, isSecret } from './gesture.ts';
import { columnExpression, identifierFor, unusedName, wordsIn } from './names.ts';
import type { Secrets } from './secrets.ts';
import { isCounter, isVaried, type Row, type Table } from './table.ts';

function standIn(value: string, expression: string, onUse?: () => void): StandIn {
  const wrapped = { text: expression, address: `urlEncode(${expression})`, selector: `toJson(${expression})` };
  return {
    value,
    write(place) {
      onUse?.();
      return `{{ ${wrapped[place]} }}`;
    },
  };
}

/** Turns what the user typed into `config` keys, columns and `${NAME}`s, and keeps every other word as plain text. */
export class Placeholders {
  readonly config: Record<string, string> = {};
  readonly usedColumns = new Set<string>();
  /** What the user should know of a choice that was made here. */
  readonly notes: string[] = [];

  readonly #root: string;
  readonly #secrets: Secrets;
  /** The texts that the user has given so far, which later addresses and targets may hold. */
  readonly #given: StandIn[] = [];
  #cells: (StandIn & { column: string; isVaried: boolean; isCounter: boolean })[] = [];

  /** @param root The project's folder. */
  constructor(secrets: Secrets, root: string) {
    this.#secrets = secrets;
    this.#root = root;
  }

  /** A user's name is in many an address, but setting another name logs nobody else in. */
  forgetGiven(): void {
    this.#given.length = 0;
  }

  /** From here on, the row's cells stand for their columns. One that was `entered` whole is surely meant elsewhere too. */
  enterRow(table: Table, row: Row, entered: string[]): void {
    this.#cells = Object.entries(row).map(([column, value]) => {
      const cell = standIn(value, columnExpression(column), () => {
        if (!this.usedColumns.has(column)) this.#given.push(cell);
        this.usedColumns.add(column);
      });
      return {
        ...cell,
        column,
        isVaried: isVaried(table, column) || entered.some((text) => isSameText(text, value)),
        isCounter: isCounter(table, column),
      };
    });
  }

  /** The keys of a `fill` action that say what it enters. */
  entry(fill: Fill, text = fill.text): { text: string } | { totp: string } {
    const cell = this.#cellFor(text, fill.label);
    if (cell) return { text: cell.write('text') };
    if (fill.purpose === 'code') return { totp: this.#secrets.variableFor(fill) };
    if (isSecret(fill)) return { text: this.#secrets.variableFor(fill) };
    const pieces = cutText(text, [...this.#secrets.standIns, ...this.#variedCells]);
    this.#noteFixedCells(pieces, `the text in "${fill.label}"`);
    if (pieces.some((piece) => typeof piece !== 'string') || text === '') return { text: joinQuoted(pieces) };
    const meant = this.#cells.find(({ value, isCounter }) => !isCounter && isMistyped(text, value));
    if (meant)
      this.notes.push(`The text in "${fill.label}" was nearly the row's "${meant.column}", and is taken for it.`);
    return {
      text: (meant ?? this.#setting(identifierFor(fill.label, 'text'), this.#secrets.mask(text))).write('text'),
    };
  }

  /** Of two columns with the same cell, the one that the field is named after is meant. */
  #cellFor(text: string, label: string) {
    const isNamed = (column: string) => wordsIn(column).some((word) => wordsIn(label).includes(word));
    const equal = this.#cells.filter(
      ({ value, column, isCounter }) => isSameText(value, text) && (!isCounter || isNamed(column)),
    );
    const named = equal.find(({ column }) => isNamed(column));
    const chosen = named ?? equal.find(({ column }) => !this.usedColumns.has(column)) ?? equal[0];
    if (chosen && !named && equal.length > 1) {
      const columns = equal.map(({ column }) => `"${column}"`).join(' and ');
      this.notes.push(`The columns ${columns} are equal in this row. Check that "${chosen.column}" is the right one.`);
    }
    return chosen;
  }

  get #variedCells(): StandIn[] {
    return this.#cells.filter((cell) => cell.isVaried && !cell.isCounter);
  }

  /** A cell that is not taken for its column may be meant as that all the same. */
  #noteFixedCells(pieces: Piece[], place: string): void {
    const tokens = pieces.flatMap((piece) => (typeof piece === 'string' ? piece.split(/[^\p{L}\p{N}]+/u) : []));
    for (const { value, column } of this.#cells.filter(({ value }) => value !== '' && tokens.includes(value))) {
      this.notes.push(
        `The "${value}" in ${place} stays the same for every row. If it is the row's "${column}", write {{ ${columnExpression(column)} }} there.`,
      );
    }
  }

  #setting(name: string, value: string, { isGiven = true } = {}): StandIn {
    const quoted = quoteConfig(value);
    const key =
      Object.keys(this.config).find((one) => this.config[one] === quoted) ?? unusedName(name, Object.keys(this.config));
    this.config[key] = quoted;
    const setting = standIn(value, `config.${key}`);
    if (isGiven) this.#given.push(setting);
    return setting;
  }

  /** An address that the user opened. */
  opened(url: string): string {
    const cell = this.#cells.find(({ value }) => value.trim() === url || `${value.trim()}/` === url);
    if (cell) return cell.write('text');
    // A number at an address's end names the page's own item, and one further up a project or the like.
    const counters = this.#cells.filter(({ isCounter, value }) => isCounter && /[/=](\d+)$/.exec(url)?.[1] === value);
    for (const { column } of counters)
      this.notes.push(`The number at the end of ${url} is taken for the row's "${column}".`);
    const standIns = [...this.#variedCells, ...counters];
    this.#noteFixedCells(cutAddress(restOf(url), standIns), url);
    return this.#address(url, standIns);
  }

  /** An address that the site made, in which only what the user has given can stand. */
  address(url: string): string {
    return this.#address(url, this.#given);
  }

  #address(url: string, standIns: StandIn[]): string {
    const site = this.#setting('site', new URL(url).origin, { isGiven: false });
    return joinQuoted([{ written: site.write('text') }, ...cutAddress(restOf(this.#secrets.strip(url)), standIns)]);
  }

  /** The parts of an address from its path on: those that the user has given, and the rest. */
  piecesOf(url: string): Piece[] {
    return cutAddress(restOf(this.#secrets.strip(url)), this.#given);
  }

  isCell(text: string): boolean {
    return this.#cells.some(({ value }) => isSameText(value, text));
  }

  /** A text of the page's own, such as an option or a message. */
  shown(text: string): string {
    const cell = this.#cellFor(text, '');
    return cell ? cell.write('text') : joinQuoted(cutText(this.#secrets.mask(text), this.#given));
  }

  /** @param isFixed It names a field, which is the same for each row even if a cell holds its caption. */
  target(target: OneTarget, { isFixed = false } = {}): OneTarget {
    if (typeof target === 'string') {
      const mayVary = !isFixed || target.includes(':text-is(');
      return joinQuoted(cutSelector(this.#secrets.mask(target), mayVary ? [...this.#cells, ...this.#given] : []));
    }
    const words = (text: string) => (isFixed ? quoteText(this.#secrets.mask(text)) : this.shown(text));
    const written = Object.entries(target).map(([key, value]) => [
      key,
      typeof value !== 'string' ? value : key === 'role' ? quoteText(value) : words(value),
    ]);
    // "Item 1" must not find "Item 10" where the first is missing.
    const varies = !('testId' in target) && written.some(([, value]) => /\{\{ (row|config)\b/.test(String(value)));
    return { ...Object.fromEntries(written), ...(varies && { exact: true }) };
  }

  /** A file of the user's, whose name may be a cell or hold one. */
  file(path: string): string {
    const cell = this.#cells.find(({ value }) => value !== '' && path.endsWith(`/${value}`));
    const name = cell ? [{ written: cell.write('text') }] : cutText(basename(path), this.#given);
    return joinQuoted([...this.#folderOf(path.slice(0, -(cell?.value ?? basename(path)).length)), ...name]);
  }

  fixedFile(path: string): string {
    return joinQuoted([...this.#folderOf(`${dirname(path)}/`), basename(path)]);
  }

  /** Where a download goes. Each row gets a file of its own. */
  download(name: string, keyColumn?: string): string {
    const pieces = cutText(this.#secrets.mask(basename(name)).replace(/^\.+/, '_'), this.#given);
    const isShared = keyColumn !== undefined && pieces.every((piece) => typeof piece === 'string');
    const prefix = isShared ? [{ written: `{{ urlEncode(${columnExpression(keyColumn)}) }}-` }] : [];
    return joinQuoted([...this.#folderOf(`${this.#root}/downloads/`), ...prefix, ...pieces]);
  }

  /** A folder of the project is written so that it holds for a run from any folder, and in a copy. */
  #folderOf(folder: string): Piece[] {
    return folder.startsWith(`${this.#root}/`)
      ? [{ written: '${PAWL_PROJECT}' }, folder.slice(this.#root.length)]
      : [folder];
  }
}
