/** Random choices that are the same on every run, for property tests. */
export function seededRandom(seed: number) {
  let state = seed;
  const below = (limit: number) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return {
    below,
    pick: <Item>(items: Item[]) => items[below(items.length)]!,
    /** From none up to `most` results of `make`. */
    several: <Item>(most: number, make: () => Item) => Array.from({ length: below(most + 1) }, make),
  };
}
