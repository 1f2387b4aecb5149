import { seededRandom } from '../seeded-random.ts';

export type Via = 'browser' | 'http';

export const KINDS = {
  worker: 'worker killed',
  server: 'server killed',
  chrome: 'Chrome killed',
  cdp: 'CDP connection cut',
  cut: "site's connection cut",
  silence: 'stored, never answered',
};
export type Kind = keyof typeof KINDS;

/**
 * - `before`: some time after the page load that leads to a post, or that of a check.
 * - `arriving`: the post has reached the site, which has not stored it.
 * - `stored`: the site has stored the post and not answered.
 * - `after`: just after the answer, while pawl records it.
 */
export type Moment = 'before' | 'arriving' | 'stored' | 'after';

export interface Fault {
  kind: Kind;
  /** The kind of step that sets it off. A killed worker or server hits all others too. */
  via: Via;
  moment: Moment;
  /** From 0 to 1: how far into `before` or `after` it comes. */
  lateness: number;
}

const AROUND: Moment[] = ['before', 'stored', 'after', 'stored', 'before'];

/** What is listed twice is twice as likely. */
const OCCASIONS: Record<Kind, { vias: Via[]; moments: Moment[] }> = {
  worker: { vias: ['browser', 'http'], moments: AROUND },
  server: { vias: ['browser', 'http'], moments: AROUND },
  chrome: { vias: ['browser'], moments: AROUND },
  cdp: { vias: ['browser'], moments: AROUND },
  cut: { vias: ['http'], moments: ['arriving', 'stored'] },
  silence: { vias: ['browser', 'http', 'http', 'http'], moments: ['stored'] },
};

/** How many of each kind are shuffled together. A deck is a row of such hands. */
export type Hand = Record<Kind, number>;

/** The same faults for the same seed. A shorter deck is the start of a longer one. */
export function dealFaults(seed: number, count: number, shares: Hand): Fault[] {
  const { below, pick } = seededRandom(seed);
  const deal = (kind: Kind): Fault => {
    const { vias, moments } = OCCASIONS[kind];
    return { kind, via: pick(vias), moment: pick(moments), lateness: below(1000) / 1000 };
  };
  const deck: Fault[] = [];
  while (deck.length < count) {
    const hand = Object.entries(shares).flatMap(([kind, share]) => Array<Kind>(share).fill(kind as Kind));
    while (hand.length > 0) deck.push(...hand.splice(below(hand.length), 1).map(deal));
  }
  return deck.slice(0, count);
}
