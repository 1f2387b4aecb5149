import { seededRandom } from '../seeded-random.ts';

export type Via = 'browser' | 'http' | 'exec';

/** `plain` has only `retry`, `checked` and `proved` are `once` with a check and a proof, and `idempotent` is the control's false claim. */
export type Guard = 'plain' | 'once' | 'checked' | 'proved' | 'idempotent';

/** The kind of step with which a lane posts. */
export type Style = `${Guard} ${Via}`;

export const partsOf = (style: Style) => style.split(' ') as [Guard, Via];

export const KINDS = {
  worker: 'worker killed',
  second: 'second worker killed',
  server: 'server killed',
  chrome: 'Chrome killed',
  cdp: 'CDP connection cut',
  cut: "site's connection dropped",
  reused: "the same, under Chrome's kept-alive connections",
  silence: 'stored, never answered',
  gateway: '502',
  late: '504, and shown late',
  refusal: 'refused with a 422',
  stop: '`stop`',
  stopNow: '`stop --now`',
};
export type Kind = keyof typeof KINDS;

export const KILLS: Kind[] = ['worker', 'second', 'server', 'chrome'];

/**
 * - `before`: some time after the page load that leads to a post, or that of a check.
 * - `arriving`: the post has reached the site, which has not stored it.
 * - `stored`: the site has stored the post and not answered.
 * - `after`: just after the answer, while pawl records it.
 */
export type Moment = 'before' | 'arriving' | 'stored' | 'after';

export interface Fault {
  kind: Kind;
  /** The lanes that can set it off. A killed worker or server hits all others too. */
  style: Style;
  moment: Moment;
  /** From 0 to 1: how far into `before` or `after` it comes, or how late a post shows. */
  lateness: number;
}

/** What is listed twice is twice as likely. */
const AROUND: Moment[] = ['before', 'stored', 'after', 'stored', 'before'];

const OCCASIONS: Record<Kind, { moments: Moment[]; vias?: Via[] }> = {
  worker: { moments: AROUND },
  second: { moments: AROUND },
  server: { moments: AROUND },
  chrome: { moments: AROUND, vias: ['browser'] },
  cdp: { moments: AROUND, vias: ['browser'] },
  cut: { moments: ['arriving', 'stored'], vias: ['http', 'exec'] },
  reused: { moments: ['stored'], vias: ['browser'] },
  silence: { moments: ['stored'] },
  gateway: { moments: ['arriving', 'stored'] },
  late: { moments: ['stored'] },
  refusal: { moments: ['arriving'] },
  stop: { moments: AROUND },
  stopNow: { moments: AROUND },
};

/** How many of each kind are shuffled together. A deck is a row of such hands. */
export type Hand = Partial<Record<Kind, number>>;

/** The same faults for the same seed and lanes. A shorter deck is the start of a longer one. */
export function dealFaults(seed: number, count: number, shares: Hand, lanes: Style[]): Fault[] {
  const { below, pick } = seededRandom(seed);
  const dealt = lanes.map(() => 0);
  const deal = (kind: Kind): Fault => {
    const { vias, moments } = OCCASIONS[kind];
    const fitting = [...lanes.keys()].filter((lane) => vias?.includes(partsOf(lanes[lane]!)[1]) ?? true);
    // No lane may be left to work through its faults alone, while the others have none.
    const fewest = Math.min(...fitting.map((lane) => dealt[lane]!));
    const lane = pick(fitting.filter((lane) => dealt[lane]! <= fewest + 1));
    dealt[lane]!++;
    return { kind, style: lanes[lane]!, moment: pick(moments), lateness: below(1000) / 1000 };
  };
  const deck: Fault[] = [];
  while (deck.length < count) {
    const hand = Object.entries(shares).flatMap(([kind, share]) => Array<Kind>(share).fill(kind as Kind));
    while (hand.length > 0) deck.push(...hand.splice(below(hand.length), 1).map(deal));
  }
  return deck.slice(0, count);
}
