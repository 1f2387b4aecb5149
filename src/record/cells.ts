import { editDistance } from '../plan/nearest.ts';
import { escapeRegex } from '../project/system/escape-regex.ts';

/* Finds a table's cells in what the user typed, clicked or opened. */

/** A text that stands for something else in the definition: a cell, a setting or a secret. */
export interface StandIn {
  value: string;
  /** What to write in its place, given where it stands. */
  write(place: 'text' | 'address' | 'selector'): string;
}

export type Piece = string | { written: string };

/** A shorter value counts only where it is the whole text. */
const SHORTEST_PART = 3;
const LONGEST_COMPARED = 1000;

/** An editor changes spaces and blank lines, and a person does not type them as the table has them. */
const simplify = (text: string) => text.normalize().replace(/\s+/g, ' ').trim();

export const isSameText = (a: string, b: string) => simplify(a) === simplify(b) && simplify(a) !== '';

/** Whether a text is a cell that was typed with a slip or two. */
export function isMistyped(text: string, cell: string): boolean {
  const [a, b] = [text, cell].map((one) => simplify(one).toLowerCase()) as [string, string];
  const allowed = Math.floor(b.length / 8);
  const isNear = Math.abs(a.length - b.length) <= allowed;
  return b !== '' && isNear && editDistance(a.slice(0, LONGEST_COMPARED), b.slice(0, LONGEST_COMPARED)) <= allowed;
}

/** Cuts a text at each stand-in that it holds as whole words. The longest wins. */
function cut(
  text: string,
  standIns: StandIn[],
  place: Parameters<StandIn['write']>[0],
  patternOf: (value: string) => string,
): Piece[] {
  const sorted = standIns.filter(({ value }) => value.trim() !== '').sort((a, b) => b.value.length - a.value.length);
  return sorted
    .reduce<Piece[]>(
      (pieces, standIn) => {
        const pattern = new RegExp(patternOf(standIn.value.trim()), 'u');
        const split = (piece: string) =>
          piece.split(pattern).flatMap((rest, at) => (at === 0 ? [rest] : [{ written: standIn.write(place) }, rest]));
        return pieces.flatMap((piece) => (typeof piece === 'string' ? split(piece) : piece));
      },
      [text],
    )
    .filter((piece) => piece !== '');
}

const asWords = (pattern: string) => `(?<![\\p{L}\\p{N}])(?:${pattern})(?![\\p{L}\\p{N}])`;

export function cutText(text: string, standIns: StandIn[]): Piece[] {
  const whole = standIns.find(({ value }) => isSameText(value, text));
  if (whole) return [{ written: whole.write('text') }];
  const long = standIns.filter(({ value }) => value.trim().length >= SHORTEST_PART);
  return cut(text, long, 'text', (value) => asWords(escapeRegex(value).replace(/\s+/g, '\\s+')));
}

/** A regex for a text as any address may hold it, with each character encoded or not. */
export function addressPattern(text: string): string {
  const forms = (character: string) => {
    const encoded = [...Buffer.from(character)].map((byte) => `%${byte.toString(16).padStart(2, '0')}`).join('');
    return [escapeRegex(character), encoded, encoded.toUpperCase(), ...(character === ' ' ? ['\\+'] : [])];
  };
  return [...text].map((character) => `(?:${forms(character).join('|')})`).join('');
}

/** @param rest An address from its path on. */
export function cutAddress(rest: string, standIns: StandIn[]): Piece[] {
  const short = standIns.filter(({ value }) => value.length <= LONGEST_COMPARED);
  return cut(rest, short, 'address', (value) => {
    const pattern = addressPattern(value);
    // A short value must be a whole segment or parameter.
    return value.length < SHORTEST_PART
      ? `(?<=[/=#])${pattern}(?=$|[/?&#])`
      : `(?<![\\p{L}\\p{N}%])${pattern}(?![\\p{L}\\p{N}])`;
  });
}

/** Only a whole string of a selector is replaced, so that no cell can become more than a string. */
export const cutSelector = (selector: string, standIns: StandIn[]) =>
  cut(
    selector,
    standIns,
    'selector',
    (value) => `(?<=name\\*?=|text=|text-is\\()${escapeRegex(JSON.stringify(value))}`,
  );

export const restOf = (url: string) => url.slice(new URL(url).origin.length);
