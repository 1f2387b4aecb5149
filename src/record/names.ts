/* Names for what a definition holds, made of a page's or a table's words. */

const CEL_WORDS =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|namespace|package|return|var|void|while)$/;

export function wordsIn(text: string): string[] {
  const plain = text.normalize('NFKD').toLowerCase().replace(/\p{M}/gu, '');
  return plain.match(/[a-z][a-z\d]*/g) ?? [];
}

/** A short name in ASCII that an expression can use, such as `createIssue` for "Create Issue". */
export function identifierFor(text: string, fallback: string): string {
  const [first, ...rest] = wordsIn(text).slice(0, 3);
  const name = first && first + rest.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
  return name && !CEL_WORDS.test(name) ? name : fallback;
}

export function unusedName(name: string, taken: Iterable<string>, glue = ''): string {
  const names = new Set(taken);
  let candidate = name;
  for (let count = 2; names.has(candidate); count++) candidate = `${name}${glue}${count}`;
  return candidate;
}

export const columnExpression = (column: string) =>
  /^[a-z_]\w*$/i.test(column) && !CEL_WORDS.test(column) ? `row.${column}` : `row[${JSON.stringify(column)}]`;
