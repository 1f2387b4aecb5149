import { diffIndices } from 'node-diff3';

/** Lines that both sides changed, each in its own way. */
export interface Clash {
  theirs: string[];
  mine: string[];
  /** Where it begins in their text, from 1. */
  line: number;
  /** Both only added lines here, so both can stay. */
  isAddition: boolean;
}

export type Choice = 'theirs' | 'mine' | 'both';

/** One side's change to the lines `from` up to `to` of the base. */
interface Hunk {
  side: 'theirs' | 'mine';
  from: number;
  to: number;
  lines: string[];
}

/**
 * Joins two texts that were made from `base`, line by line. `choose` settles each clash. The library's own merge also
 * takes changes on neighbouring lines for a clash, which would forbid most undoing next to somebody else's line.
 */
export function mergeTexts(
  base: string,
  sides: Record<Hunk['side'], string>,
  choose: (clash: Clash) => Choice,
): string {
  const old = base.split('\n');
  const hunks = (['theirs', 'mine'] as const).flatMap((side) =>
    diffIndices(old, sides[side].split('\n')).map(
      ({ buffer1: [from, length], buffer2Content: lines }): Hunk => ({ side, from, to: from + length, lines }),
    ),
  );
  const merged: string[][] = [];
  let [end, growth] = [0, 0];
  for (const { from, to, members } of groupOverlapping(hunks)) {
    const linesOf = (side: Hunk['side']) =>
      members
        .filter((hunk) => hunk.side === side)
        .reduceRight(
          (lines, hunk) => lines.slice(0, hunk.from - from).concat(hunk.lines, lines.slice(hunk.to - from)),
          old.slice(from, to),
        );
    const [theirs, mine] = [linesOf('theirs'), linesOf('mine')];
    const isClash = members.length > 1 && JSON.stringify(theirs) !== JSON.stringify(mine);
    const choice = isClash
      ? choose({ theirs, mine, line: from + growth + 1, isAddition: from === to })
      : members[0].side;
    merged.push(old.slice(end, from), { theirs, mine, both: [...theirs, ...mine] }[choice]);
    [end, growth] = [to, growth + theirs.length - (to - from)];
  }
  return [...merged, old.slice(end)].flat().join('\n');
}

/** The clashes that `mergeTexts` would ask about, in order. */
export function clashesOf(base: string, sides: Record<Hunk['side'], string>): Clash[] {
  const clashes: Clash[] = [];
  mergeTexts(base, sides, (clash) => {
    clashes.push(clash);
    return 'both';
  });
  return clashes;
}

function groupOverlapping(hunks: Hunk[]) {
  const groups: { from: number; to: number; members: [Hunk, ...Hunk[]] }[] = [];
  for (const hunk of hunks.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
    const last = groups.at(-1);
    // Neighbours that bring the same line may be one change, made twice.
    const repeats = () => last?.members.some(({ lines }) => lines.some((line) => line && hunk.lines.includes(line)));
    if (last && (hunk.from < last.to || hunk.to === last.from || (hunk.from === last.to && repeats()))) {
      last.members.push(hunk);
      last.to = Math.max(last.to, hunk.to);
    } else groups.push({ from: hunk.from, to: hunk.to, members: [hunk] });
  }
  return groups;
}
