import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { z } from 'zod';
import { runRead } from '../activities/files/run-read.ts';
import type { StepContext } from '../activities/step-runner.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { cutAddress, cutSelector, cutText, isSameText, type Piece, restOf, type StandIn } from './cells.ts';
import { type Gesture, isEntry, isFill, keepsPart } from './gesture.ts';

export type Row = Record<string, string>;

/** The table of `--each`. */
export interface Table {
  path: string;
  rows: Row[];
  /** The column by which `dedup` knows a row. */
  key: string;
}

/** The row that the user has done, or why that is not known. */
export type RowMatch = { row: Row; problem?: undefined } | { row?: undefined; problem: string };

const LIKELY_KEYS = [/^(id|key)$/i, /(^|[\W_])(id|key|sku|slug|number|no)$/i, /url|mail/i, /title|name|subject/i, /./];
const rowsSchema = z.object({ rows: z.array(z.record(z.string(), z.string())) });

/** @throws PawlError if the table cannot be read, has no rows, or has no column that tells its rows apart. */
export async function readTable(path: string, context: StepContext): Promise<Table> {
  if (!existsSync(path)) throw new PawlError('usage', `Could not read ${path}: there is no such file. Check the path.`);
  const { value, warnings = [] } = await runRead({ path: { path }, parse: 'table' }, context).catch((cause) => {
    throw new PawlError('usage', messageOf(cause), { cause });
  });
  for (const warning of warnings) context.log(warning);
  const { rows } = rowsSchema.parse(value);
  if (!rows[0]) throw new PawlError('usage', `${path} has no rows under its header. Add them, and record again.`);
  const unique = Object.keys(rows[0]).filter((column) => {
    const cells = rows.map((row) => row[column]?.normalize() ?? '');
    return cells.every((cell) => cell.trim() !== '') && new Set(cells).size === cells.length;
  });
  const [key] = LIKELY_KEYS.flatMap((likely) => unique.filter((column) => likely.test(column)));
  if (key !== undefined) return { path, rows, key };
  throw new PawlError(
    'usage',
    `No column of ${path} is unique: each has an empty or a repeated cell. pawl needs one to remember which rows ` +
      'are done. Add a column such as "id" that numbers the rows, and record again.',
  );
}

/** A column whose cells repeat, such as a status, has words that any text may hold by chance. */
export function isVaried({ rows }: Table, column: string): boolean {
  return new Set(rows.map((row) => row[column])).size * 2 > rows.length;
}

/** Such a column only counts the rows, so its 1 is seldom the 1 of a quantity or an address. */
export const isCounter = ({ rows }: Table, column: string) =>
  /^(id|no\.?|nr\.?|#|row|index|key)$/i.test(column) && rows.every((row, at) => row[column] === String(at + 1));

export function matchRow(table: Table, gestures: Gesture[]): RowMatch {
  const name = basename(table.path);
  const columns = Object.keys(table.rows[0] ?? {});
  const hasEntries = gestures.some(isEntry) && columns.length > 1;
  const telling = (row: Row) =>
    columns.flatMap((column) => (hasEntries && isCounter(table, column) ? [] : (row[column] ?? [])));
  const scored = table.rows.map((row) => ({ row, score: heldCells(telling(row), gestures).join('').length }));
  const [best, second] = scored.sort((a, b) => b.score - a.score);
  if (!best?.score) return { problem: `No row of ${name} matches what was typed, chosen or opened.` };
  const keysOf = (...rows: Row[]) => rows.map((row) => JSON.stringify(row[table.key])).join(' and ');
  const own = Object.values(best.row);
  // A long cell of the user's row may well mention another row.
  const outside = gestures.filter(
    (gesture) => !isFill(gesture) || cutText(gesture.text, asStandIns(own)).every((piece) => typeof piece === 'string'),
  );
  const others = (row: Row) =>
    Object.values(row).filter((cell) => /\p{L}{2}/u.test(cell) && !own.some((one) => one.includes(cell)));
  const stray = scored.find(({ row, score }) => score > 0 && heldCells(others(row), outside).length > 0);
  if (stray)
    return {
      problem: `What you did comes from two rows of ${name}, ${keysOf(best.row, stray.row)}. Do only one row by hand.`,
    };
  if (second?.score === best.score)
    return { problem: `What was typed matches the rows ${keysOf(best.row, second.row)} of ${name} equally well.` };

  const edit = gestures
    .filter(isFill)
    .find((fill) => keepsPart(fill) && !own.some((cell) => isSameText(cell, fill.text)));
  const goesElsewhere =
    heldCells(
      own,
      gestures.filter((gesture) => !isFill(gesture)),
    ).length > 0;
  if (!edit || !goesElsewhere) return { row: best.row };
  return {
    problem: `You changed a part of "${edit.label}", so each row's page would get this page's text. pawl can only add to its end, or replace all of it.`,
  };
}

const asStandIns = (cells: string[]) => cells.map((value): StandIn => ({ value, write: () => value }));

/** Those of the cells that the gestures hold. */
function heldCells(values: string[], gestures: Gesture[]): string[] {
  const found = new Set<string>();
  const cells = asStandIns(values);
  const note = (pieces: Piece[]) => {
    for (const piece of pieces) if (typeof piece !== 'string') found.add(piece.written);
  };
  const noteWhole = (...texts: string[]) => {
    for (const { value } of cells) if (texts.some((text) => isSameText(value, text))) found.add(value);
  };
  for (const gesture of gestures) {
    if (gesture.verb === 'open') {
      noteWhole(gesture.url);
      note(cutAddress(restOf(gesture.url), cells));
    }
    if (gesture.verb === 'fill') note(cutText(gesture.text, cells));
    if (gesture.verb === 'select') noteWhole(...gesture.options.flatMap(Object.values));
    if (gesture.verb === 'upload') noteWhole(...gesture.files.map((file) => basename(file)));
    if (!('target' in gesture) || gesture.verb === 'fill') continue;
    if (typeof gesture.target === 'string') note(cutSelector(gesture.target, cells));
    else for (const [key, words] of Object.entries(gesture.target)) if (key !== 'role') noteWhole(String(words));
  }
  return [...found];
}
