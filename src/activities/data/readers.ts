import type { ParseKind } from '../../formats/native/schema/parse.ts';
import { isError } from '../../formats/problem.ts';
import { parseSource } from '../../formats/source/parse-source.ts';
import type { ValueMap } from '../../protocol/value.ts';
import { type Content, decode } from './decode.ts';
import { strictJson } from './strict-json.ts';
import { type Line, rowsOf } from './table.ts';

export interface Parsing {
  parse: ParseKind;
  sheet?: string | null;
  /** Where a feed came from, for its relative links. */
  url?: string;
}

export interface Parsed {
  value: ValueMap;
  warnings?: string[];
}

/** Each loads its library only when it is used, which keeps an idle worker small. */
const READERS: Record<ParseKind, (text: string, parsing: Parsing) => Parsed | Promise<Parsed>> = {
  json: (text) => ({ value: { json: strictJson(text) } }),
  yaml: readYaml,
  feed: async (text, { url }) => (await import('./feed.ts')).readFeed(text, url),
  async table(text, { sheet }) {
    if (sheet) throw new Error(`it is not a workbook, so it has no sheet "${sheet}". Leave "sheet" out.`);
    if (/^\s*<(!doctype|html|head|\?xml)/i.test(text))
      throw new Error("it is a web page or XML, not a table. It may be a login page: use the export's own address.");
    if (/^\s*(\{\s*"[^"\n]*"\s*:|\[\s*\{)/.test(text))
      throw new Error('it is JSON, not a table. It may be an error message.');
    if (text.startsWith('```')) throw new Error('it starts with ```. Remove those lines around the table.');
    return tableOf(text, (await import('./csv.ts')).readCsv(text));
  },
};

const startsWith = (bytes: Uint8Array, hex: string) => Buffer.from(bytes.subarray(0, 4)).toString('hex') === hex;

export const isZip = ({ bytes }: Content) => startsWith(bytes, '504b0304');

export async function runReader(content: Content, parsing: Parsing): Promise<Parsed> {
  if (parsing.parse === 'table' && startsWith(content.bytes, 'd0cf11e0'))
    throw new Error('it is an old .xls workbook, or has a password. Save it as .xlsx without one, or as CSV.');
  if (parsing.parse === 'table' && isZip(content)) {
    const { readSheet } = await import('./workbook.ts');
    const { lines, warning } = await readSheet(content.bytes, parsing.sheet);
    return tableOf('', lines, warning);
  }
  const text = decode(content);
  if (text.includes('\0'))
    throw new Error('it holds zero bytes, as UTF-16 without a byte order mark does. Save it as UTF-8.');
  const { value, warnings } = await READERS[parsing.parse](text, parsing);
  return { value: { text, json: null, ...value }, warnings };
}

function tableOf(text: string, lines: Line[], warning?: string): Parsed {
  const said = lines.length === 0 ? 'The table is empty, without even a header. Its export may have failed.' : warning;
  return { value: { text, json: null, rows: rowsOf(lines) }, warnings: said ? [said] : undefined };
}

function readYaml(text: string): Parsed {
  const { value = null, problems, repeatedKeys } = parseSource('.yaml', text);
  const words = ({ line, message, hint = '' }: (typeof problems)[number]) => `line ${line}: ${message} ${hint}`.trim();
  const fault = [...problems, ...repeatedKeys].find(isError);
  if (fault) throw new Error(words(fault));
  const [first, ...more] = problems.map(words);
  const others = more.length > 0 ? ' Later lines have warnings too.' : '';
  return { value: { json: value }, warnings: first ? [first + others] : undefined };
}
