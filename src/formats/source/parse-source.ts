import { excessOf } from '../../plan/weigh.ts';
import { messageOf } from '../../protocol/errors.ts';
import { isLongId } from '../../protocol/exact-json.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Value } from '../../protocol/value.ts';
import type { Finding, Problem } from '../problem.ts';
import { quote } from '../wording.ts';
import { readJson } from './read-json.ts';
import { readYaml } from './read-yaml.ts';
import type { Path, SyntaxListener } from './syntax.ts';

type LineAndColumn = Pick<Problem, 'line' | 'column'>;

/** A JSON or YAML file, parsed. */
export interface Source {
  file: string;
  /** Undefined when it cannot be read; `problems` says why. An empty file is null. */
  value: Value | undefined;
  problems: Problem[];
  /** Keys that one map has twice. The last one counts. */
  repeatedKeys: Problem[];
  /** The numbers that were too long to hold, and were read as text. */
  longIds?: Set<string>;
  /** Where the key or item at `path` starts, else the nearest one that encloses it. */
  locate(path: Path): LineAndColumn;
}

const MOST_WARNINGS = 100;

const NOT_FINITE: Finding = {
  severity: 'error',
  message: 'This is not a finite number.',
  hint: 'Put it in quotes to keep it as text.',
};

export function parseSource(file: string, written: string): Source {
  const text = written.replace(/\r\n?/g, '\n');
  const positionAt = positionsIn(text);
  const offsets = new Map<string, number>();
  const problems: Problem[] = [];
  const repeatedKeys: Problem[] = [];
  const longIds = new Set<string>();
  let lines: string[] | undefined;
  const place = (finding: Finding, offset: number): Problem => ({ ...finding, file, ...positionAt(offset) });

  const listener: SyntaxListener = {
    finding(finding, offset) {
      // Placing each takes a pass over the lines, and a data file may earn one on every line.
      if (finding.severity === 'warning' && problems.length >= MOST_WARNINGS) return;
      lines ??= text.split('\n');
      const hint = pastingSlip(lines[positionAt(offset).line - 1] ?? '') ?? finding.hint;
      problems.push(place({ ...finding, hint }, offset));
    },
    number(value, written, offset) {
      if (isLongId(written)) {
        longIds.add(written);
        return written;
      }
      if (!Number.isFinite(value)) problems.push(place(NOT_FINITE, offset));
      return value;
    },
    entry(path, offset) {
      if (path.length > LIMITS.nesting) throw new Error(`It nests lists and maps more than ${LIMITS.nesting} deep.`);
      const earlier = offsets.get(JSON.stringify(path));
      const parent = offsets.get(JSON.stringify(path.slice(0, -1))) ?? 0;
      offsets.set(JSON.stringify(path), offset);
      // An entry from ahead of its parent belongs to an earlier copy of that parent, which has been reported.
      if (earlier === undefined || earlier < parent) return;
      const message = `The key ${quote(String(path.at(-1)))} is already set on line ${positionAt(earlier).line}.`;
      repeatedKeys.push(place({ severity: 'error', message, hint: 'Keep one of the two.' }, offset));
    },
  };

  function locate(path: Path): LineAndColumn {
    const offset = offsets.get(JSON.stringify(path));
    return offset === undefined && path.length > 0 ? locate(path.slice(0, -1)) : positionAt(offset ?? 0);
  }

  try {
    const read = (/\.ya?ml$/i.test(file) ? readYaml : readJson)(text, listener);
    const excess = excessOf((read ?? null) as Value, Math.max(LIMITS.definitionBytes, 2 * text.length));
    if (excess) throw new Error(`With its aliases written out, it ${excess}.`);
    // The round trip leaves plain JSON, in which no two YAML aliases share an object.
    const value = read === undefined ? undefined : JSON.parse(JSON.stringify(read));
    return { file, value, problems, repeatedKeys, longIds, locate };
  } catch (error) {
    const hint =
      'Look for very deep nesting, or a YAML *alias that is undefined, repeats a great deal or holds itself.';
    return unreadableSource(file, error, hint);
  }
}

export function unreadableSource(file: string, error: unknown, hint?: string): Source {
  const start = { line: 1, column: 1 };
  const message = `This file cannot be read: ${messageOf(error).split('\n')[0]}`;
  const problems: Problem[] = [{ severity: 'error', file, ...start, message, hint }];
  return { file, value: undefined, problems, repeatedKeys: [], locate: () => start };
}

/** What a web page or a chat leaves in copied text. A parser's own words for it mislead. */
function pastingSlip(line: string): string | undefined {
  if (line.startsWith('```')) return 'Remove the ``` lines around the text.';
  if (/(^|[{[:,])\s*[“„‘]|[”’]\s*([:,}\]]|$)/.test(line)) return 'This line has curly quotes. Type straight ones.';
  return line.includes('\u00a0') ? 'This line holds a no-break space. Type its spaces again.' : undefined;
}

function positionsIn(text: string): (offset: number) => LineAndColumn {
  let lineStarts: number[] | undefined;
  return (offset) => {
    lineStarts ??= [0, ...Array.from(text.matchAll(/\n/g), (end) => end.index + 1)];
    const index = lineStarts.findLastIndex((start) => start <= offset);
    return { line: index + 1, column: offset - (lineStarts[index] ?? 0) + 1 };
  };
}
