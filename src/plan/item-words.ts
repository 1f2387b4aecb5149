import { clip } from '../protocol/clip.ts';
import { isMap, type Value } from '../protocol/value.ts';
import { abridge } from './abridge.ts';
import { withBareEnvMarks } from './env-refs.ts';

/** Only this much of an item is looked at. */
export const LONGEST_ITEM = 600;
const MOST_CHARS = 200;
/** An address, a long id or a time. */
const MACHINE_WORD = /^(https?:\S+|\$\{\w+\}\S*|[\da-f-]{16,}|[\d-]{10}T\S+)$/i;
const SECRET_FIELD =
  /pass(word|wd|phrase|code)|secret|token|credential|cookie|authorization|(api|access|private).?key|^(pass|pwd|pin)$/i;

/** A row of a spreadsheet reads as its cells do. What only a machine reads comes last. */
export function wordsFor(item: Value, leftOut?: RegExp): string {
  const cells = cellsOf(item, leftOut).filter(Boolean);
  const isForMachines = (cell: string) => MACHINE_WORD.test(cell);
  return clip(
    [...cells.filter((cell) => !isForMachines(cell)), ...cells.filter(isForMachines)].join(' · '),
    MOST_CHARS,
  );
}

/**
 * The words that a ledger key keeps, unless it says as much itself. A key outlasts its run and is exported, so a field
 * that is named like a secret is left out.
 */
export function wordsForKey(item: Value, key: string): string | undefined {
  const words = wordsFor(abridge(item, LONGEST_ITEM).value, SECRET_FIELD);
  return key.includes(words) ? undefined : words;
}

function cellsOf(item: Value, leftOut?: RegExp): string[] {
  if (Array.isArray(item)) return item.flatMap((each) => cellsOf(each, leftOut));
  if (!isMap(item)) return [typeof item === 'boolean' ? '' : withBareEnvMarks(String(item ?? ''))];
  return Object.entries(item).flatMap(([name, cell]) => (leftOut?.test(name) ? [] : cellsOf(cell, leftOut)));
}
