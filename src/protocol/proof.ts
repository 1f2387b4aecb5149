import type { Value } from './value.ts';

/** Where and for what a `once` step's proof looks. */
export type ProofRequest = {
  url: string;
  within?: string;
  /** What the step types or sends, or else the proof's own `text`. `fixed` ones are the same for every item. */
  texts: { own: Value; fixed: Value };
  /** The `http` step's own request, whose credentials serve on its origin. */
  sender?: Value;
};

/** What a proof's page showed just ahead of the effect. It is kept with the key. */
export type Sighting = {
  /** In epoch milliseconds. */
  at: number;
  /** Digests of the step's place in its definition, of the page's origin, and of its whole address. */
  step: string;
  site: string;
  page: string;
  /** The page's scripts were run, so every later look must run them too. */
  rendered: boolean;
  /** The page answered 404. */
  wasMissing: boolean;
  /** The start of each text that the step sends, as its words, so that another item can tell this one's post. */
  sends: string[];
  /** The most telling first. */
  sought: Sought[];
};

export type Sought = {
  /** The words to look for, with a space between each two. */
  words: string;
  /** How often the page showed them, and a digest of the surroundings of each of the first of those. */
  count: number;
  spots: string[];
};

/** What a later look has come to. `seen` is a digest of all the words on the page. */
export type ProofFinding = { found: boolean; url: string; seen: string };
