import { stringify } from 'yaml';

/** A value with the comments that stand above it. Each must be one line. */
export class Commented {
  readonly value: unknown;
  readonly comments: string[];

  constructor(value: unknown, ...comments: string[]) {
    this.value = value;
    this.comments = comments;
  }
}

/** These keys' values take a line for each entry. Any other value is written on one line. */
const BLOCKS = ['config', 'steps', 'browser'];

/** Writes a definition as a person would: a line for each action, and each text that is more than a word in quotes. */
export function toYaml(definition: Commented): string {
  return `${[...commentsOf(definition), ...mapLines(definition.value as object, true)].join('\n')}\n`;
}

const unwrap = (value: unknown) => (value instanceof Commented ? value.value : value);
const commentsOf = (value: unknown) => (value instanceof Commented ? value.comments.map((line) => `# ${line}`) : []);
const indent = (lines: string[]) => lines.map((line) => `  ${line}`);
const entriesOf = (map: object) => Object.entries(map).filter(([, value]) => unwrap(value) !== undefined);

function mapLines(map: object, isTop = false): string[] {
  return entriesOf(map).flatMap(([key, entry]) => {
    const value = unwrap(entry);
    const isBlock = BLOCKS.includes(key) && typeof value === 'object' && value !== null;
    const inner = !isBlock
      ? []
      : Array.isArray(value)
        ? value.flatMap((item) => itemLines(item, key))
        : mapLines(value);
    const gap = isTop && (isBlock || key === 'result') ? [''] : [];
    return [...gap, ...commentsOf(entry), ...(isBlock ? [`${key}:`, ...indent(inner)] : [`${key}: ${inline(value)}`])];
  });
}

function itemLines(item: unknown, list: string): string[] {
  const value = unwrap(item) as object | undefined;
  if (!value) return commentsOf(item);
  const [first, ...rest] = list === 'steps' || entriesOf(value).length === 1 ? mapLines(value) : [inline(value)];
  return [...commentsOf(item), `- ${first}`, ...indent(rest)];
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (typeof value === 'object' && value !== null) {
    return `{ ${entriesOf(value)
      .map(([key, entry]) => `${inline(key)}: ${inline(entry)}`)
      .join(', ')} }`;
  }
  const isWord = typeof value !== 'string' || /^[a-z][\w-]*$/i.test(value);
  const hasQuotes = typeof value === 'string' && /^[^'\p{C}]*"[^'\p{C}]*$/u.test(value);
  const defaultStringType = isWord ? 'PLAIN' : hasQuotes ? 'QUOTE_SINGLE' : 'QUOTE_DOUBLE';
  return stringify(value, { lineWidth: 0, doubleQuotedAsJSON: true, defaultStringType }).trimEnd();
}
