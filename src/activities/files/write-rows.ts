import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { listed, quote } from '../../formats/wording.ts';
import { BYTE_ORDER_MARK } from '../../project/system/csv-text.ts';
import type { ValueMap } from '../../protocol/value.ts';
import { csvText, type Layout, layoutOf, TOP_LENGTH } from '../data/csv.ts';
import type { StepContext } from '../step-runner.ts';
import { type Addition, appendOnce } from './append-once.ts';
import { replaceFile } from './replace-file.ts';

/** Writes maps as CSV, or as TSV to a file that is named so. Appended rows follow the file's own header. */
export async function writeRows(path: string, given: ValueMap[], append: boolean, context: StepContext): Promise<void> {
  if (/\.(xlsx?|ods)$/i.test(path)) throw new Error('"rows" are written as CSV. End the name in .csv or .tsv.');
  const rows = given.map((row) => new Map(Object.entries(row).map(([name, cell]) => [name.trim().normalize(), cell])));
  const names = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const fresh = { names, delimiter: /\.tsv$/i.test(path) ? '\t' : ',', newline: '\r\n' };

  const additionTo = (layout: Layout): Addition => {
    const unknown = names.filter((name) => !layout.names.includes(name));
    if (unknown.length > 0) {
      const [missing, present] = [unknown, layout.names].map((some) => listed(some.map(quote), 'and'));
      throw new Error(`its header has ${present}, but not ${missing}. Add that column, or write to another file.`);
    }
    const grid = rows.map((row) => layout.names.map((name) => row.get(name) ?? null));
    const header = BYTE_ORDER_MARK + csvText([layout.names], layout);
    return { text: csvText(grid, layout), lines: { header, newline: layout.newline } };
  };

  if (names.length === 0) return append ? undefined : replaceFile(path, '');
  if (append)
    return appendOnce(path, async () => additionTo(layoutOf(await topOf(path), fresh.delimiter) ?? fresh), context);
  const { text, lines } = additionTo(fresh);
  return replaceFile(path, lines?.header + text);
}

async function topOf(path: string): Promise<string> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return '';
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(TOP_LENGTH)).finally(() => file.close());
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(buffer.subarray(0, bytesRead), { stream: true });
  } catch (cause) {
    throw new Error('it is not UTF-8, as the new rows would be. Save it as "CSV UTF-8".', { cause });
  }
}
