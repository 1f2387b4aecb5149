const KEY = /^("[^"]*"|'[^']*'|[^\s"'#{[][^#]*?):(\s+|$)/;
const OPENS_BLOCK = /^(&\S+\s*)?([|>][+-]?\s*)?(#.*)?$/;

/** The column at which Enter goes on after this line of YAML. Undefined where the parser knows better. */
export function indentAfter(line: string): number | undefined {
  const start = /^ *(- +)*/.exec(line)?.[0].length ?? 0;
  const key = KEY.exec(line.slice(start))?.[0];
  if (key === undefined || /[{[,]\s*$/.test(line)) return undefined;
  return OPENS_BLOCK.test(line.slice(start + key.length)) ? start + 2 : start;
}
