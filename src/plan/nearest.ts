/** The candidate that `word` most likely misspells, if any is close. Case, `_` and `-` are not counted. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = simplify(word);
  let best: string | undefined;
  let bestDistance = Math.min(3, Math.max(1, Math.floor(wanted.length / 3))) + 1;
  let sameStart: string | undefined;
  for (const candidate of candidates) {
    if (candidate === word) return candidate;
    const other = simplify(candidate);
    const shared = Math.min(wanted.length, other.length);
    if (shared >= 3 && (wanted.startsWith(other) || other.startsWith(wanted))) sameStart ??= candidate;
    if (Math.abs(wanted.length - other.length) >= bestDistance) continue;
    const distance = editDistance(wanted, other);
    if (distance < bestDistance && distance < Math.max(wanted.length, other.length)) {
      best = candidate;
      bestDistance = distance;
    }
  }
  return best ?? sameStart;
}

const simplify = (word: string) => word.slice(0, 100).toLowerCase().replace(/[-_]/g, '');

/** Unlike in Levenshtein's distance, two swapped neighbours are one edit: it is the most common slip. */
export function editDistance(a: string, b: string): number {
  const width = b.length + 1;
  const table: number[] = [];
  const at = (i: number, j: number) => table[i * width + j] ?? 0;
  for (let i = 0; i <= a.length; i++) {
    for (let j = 0; j <= b.length; j++) {
      if (i === 0 || j === 0) {
        table.push(i + j);
        continue;
      }
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replaced = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      table.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replaced, swapped ? at(i - 2, j - 2) + 1 : replaced));
    }
  }
  return at(a.length, b.length);
}
