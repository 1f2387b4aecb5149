import type { Finding, Problem } from './problem.ts';

const NAME = String.raw`[ \t]*(?:export[ \t]+)?([\w.-]+)(?:[ \t]*=|:[ \t])`;
const QUOTED = ["'", '"', '`'].map((quote) => String.raw`${quote}(?:\\${quote}|[^${quote}])*${quote}`).join('|');
/** A setting as dotenv reads it, with a value that is quoted and may span lines, or is bare; else any line. */
const ENTRY = new RegExp(String.raw`^${NAME}(?:[ \t]*(${QUOTED})[ \t]*(?:#.*)?$|(.*))|^.+`, 'gm');

type Slip = Omit<Finding, 'severity'>;

const AS_UTF8 = 'Save the file as UTF-8.';

/** Where dotenv reads a `.env` file otherwise than it looks. No message shows a value, which may be a secret. */
export function checkDotEnv(file: string, written: string): Problem[] {
  const text = written.replace(/\r\n?/g, '\n');
  const warning = (offset: number, slip: Slip): Problem => {
    return { severity: 'warning', file, line: text.slice(0, offset).split('\n').length, column: 1, ...slip };
  };
  if (text.includes('\0')) {
    return [
      warning(0, { message: 'This looks like UTF-16 without a byte order mark, and is ignored.', hint: AS_UTF8 }),
    ];
  }
  const entries = [...text.matchAll(ENTRY)];
  const lastSetAt = new Map(entries.map(({ 1: name, index }) => [name, index]));
  return entries.flatMap(({ 0: line, 1: name, 2: quoted, 3: bare = '', index }) => {
    if (name !== undefined && lastSetAt.get(name) !== index) {
      return [warning(index, { message: `${name} is set again below, and that wins.`, hint: 'Keep one of the two.' })];
    }
    const slip = name === undefined ? slipOfLine(line) : slipOfValue(name, quoted, bare);
    return slip ? [warning(index, slip)] : [];
  });
}

function slipOfLine(line: string): Slip | undefined {
  if (/^\s*(#|$)/.test(line)) return undefined;
  const hint = 'Write NAME=value, put a value of several lines in quotes, or start a comment with #.';
  return { message: 'This line sets nothing, and is ignored.', hint };
}

function slipOfValue(name: string, quoted: string | undefined, bare: string): Slip | undefined {
  const value = quoted ?? bare.replace(/#.*/, '').trim();
  const slip = (what: string, hint: string) => ({ message: `The value of ${name} ${what}.`, hint });
  if (value.includes('\ufffd')) return slip('is not UTF-8, and may be Latin-1 or Windows-1252', AS_UTF8);
  if (/^[“”„‘’]/.test(value)) return slip('has curly quotes, which are kept as part of it', 'Type straight ones.');
  if (quoted === undefined && /^["'`]/.test(value)) {
    return slip('does not end with its closing quote', 'Put the whole value in one pair of quotes.');
  }
  if (/^([^#]*[^\s#])?#/.test(bare)) return slip('is cut at its #', 'Quote it, or put a space ahead of a comment.');
  if (/^"([A-Za-z]:|\\|\.+)(?=\\).*\\[nr]/.test(value)) {
    return slip('looks like a Windows path, and its \\n or \\r becomes a line break', 'Put it in single quotes.');
  }
  if (value.startsWith("'") || !value.includes('${')) return undefined;
  return slip('holds ${…}, which is not filled in', 'Write it out, or put it in single quotes to keep it as it is.');
}
