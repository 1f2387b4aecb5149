import { Chunk } from '@codemirror/merge';
import { Text } from '@codemirror/state';

/** How many lines that are the same stay in sight on each side of a change. */
const CONTEXT = 2;
/** After this long, the library marks whole stretches and not words. */
const PATIENCE_MS = 500;

export interface Piece {
  text: string;
  changed: boolean;
}

export type Row =
  | { kind: 'same'; text: string }
  | { kind: 'folded'; lines: number }
  | { kind: 'changed'; before: Piece[]; after: Piece[] };

/** The rows of a difference, from top to bottom. A side that has no lines in a row has no pieces. */
export function compareTexts(before: string, after: string): Row[] {
  const [a, b] = [linesOf(before), linesOf(after)];
  const rows: Row[] = [];
  let end = 0;
  for (const { fromA, toA, fromB, toB, changes } of Chunk.build(a, b, { timeout: PATIENCE_MS })) {
    const [removed, added] = [
      changes.map((change) => ({ from: change.fromA, to: change.toA })),
      changes.map((change) => ({ from: change.fromB, to: change.toB })),
    ];
    rows.push(...sameRows(a.sliceString(end, fromA), rows.length > 0 ? CONTEXT : 0, CONTEXT), {
      kind: 'changed',
      before: piecesOf(a.sliceString(fromA, toA), removed),
      after: piecesOf(b.sliceString(fromB, toB), added),
    });
    end = toA;
  }
  return [...rows, ...sameRows(a.sliceString(end), CONTEXT, 0)];
}

const linesOf = (text: string) => Text.of(text.split(/\r\n?|\n/));

function sameRows(text: string, head: number, tail: number): Row[] {
  if (text === '') return [];
  const lines = text.split(/(?<=\n)/);
  const hidden = lines.length - head - tail;
  if (hidden < 2) return [{ kind: 'same', text }];
  const same = (kept: string[]): Row[] => (kept.length > 0 ? [{ kind: 'same', text: kept.join('') }] : []);
  return [...same(lines.slice(0, head)), { kind: 'folded', lines: hidden }, ...same(lines.slice(head + hidden))];
}

function piecesOf(text: string, changes: { from: number; to: number }[]): Piece[] {
  const cuts = [0, ...changes.flatMap(({ from, to }) => [from, to])];
  return cuts
    .map((cut, index) => ({ text: text.slice(cut, cuts[index + 1]), changed: index % 2 === 1 }))
    .filter((piece) => piece.text !== '');
}
