import type { KeyRef } from './key-ref.ts';
import type { Sighting } from './proof.ts';
import type { Places, Work } from './retry.ts';
import type { RunRef } from './run-ref.ts';
import type { Value, ValueMap } from './value.ts';

/** One attempt's hold on a key. Every later change by that attempt must show the token. */
export interface Hold {
  owner: RunRef;
  token: string;
  step: string;
  /** On a key that belongs to one run: the starts that it holds back while it is unknown. See `RunFacts.occasion`. */
  occasion?: string;
  /** No number in the key was rounded, as those beyond 2^53 were by 0.1.0. */
  isExact?: true;
}

/** An executor's unknown effect holds back every start. */
export const ANY_OCCASION = '*';

/** The store of keys that belong to one run and its retries. */
export const RUN_STORE = 'runs';
/** The store that says which `dedup` stores have had their first run. */
export const FIRST_RUNS_STORE = 'first-runs';
/** With a workflow's id, the store of the events that have had their runs. */
export const EVENTS_STORE_PREFIX = 'events:';
/** The store that notes which checks have found a confirmed effect. It is pawl's own, and is never listed. */
export const CHECK_STORE = 'pawl:checks';

/** What a check saw ahead of an effect, to tell that effect from an older one that looks the same. */
export type FirstLook =
  | 'failed'
  | {
      /** If `found` held already: a digest of the receipt. */
      found?: string;
      /** A digest of all that the check's steps yielded; absent if they may have missed something. */
      seen?: string;
      /** The digest of the check that looked. What an edited one finds cannot be compared with this. */
      check?: string;
      /** For a proof. */
      sighting?: Sighting;
    };

export type KeyState =
  | { state: 'free' }
  | { state: 'claimed'; hold: Hold }
  | { state: 'intent'; hold: Hold; by?: string }
  /**
   * `borrowed`: the `once.key`s that an item's steps found done, by something other than this item.
   * `keepsWork`: its `halfway` has all that the item did, and not only what an earlier run left.
   * `wasEdited`: a person changed a text of the item before approving it.
   */
  | {
      state: 'done';
      receipt: Value;
      hold?: Hold;
      expiresAt?: number;
      borrowed?: KeyRef[];
      keepsWork?: true;
      wasEdited?: true;
    }
  | { state: 'rejected'; hold?: Hold; expiresAt?: number }
  | { state: 'unknown'; reason: string; hold?: Hold; self?: Value };

export type KeyEntry = KeyState & {
  ref: KeyRef;
  /** When it last changed, in epoch milliseconds. */
  at: number;
  /**
   * How often the key was forgotten or expired. A `once` key under a `dedup` key carries that key's count instead,
   * and is void once the count has moved on.
   */
  generation: number;
  /** On a `once` key under a `dedup` key: that key's store. */
  under?: string;
  /** On a `once.key`, or the key of a nested item: the `dedup` item that claimed it. 0.1.0 did not note this. */
  within?: KeyRef;
  /** The item that it was claimed for, on one short line for people. Nothing is decided by it. */
  words?: string;
  halfway?: Halfway;
  before?: FirstLook;
  /** The token of the last `doubt`, which must not apply again once a person has settled it. */
  doubted?: string;
  /** On an imported key, which has no hold to say so. See `Hold.isExact`. */
  isExact?: true;
};

/** What the key of a `dedup` item that has acted or was approved, but did not finish, keeps for the next run. */
export interface Halfway {
  /** What people and models answered on the way, by step. */
  answers: ValueMap;
  /** One of its effects was unknown. */
  inDoubt: boolean;
  /** The keys of those effects. The item is held while one of them is unknown. */
  doubts?: KeyRef[];
  /** The item's steps that have acted, labelled from the item on, and the places of the definition that ran them. */
  acts?: { work: Work[]; places: Places };
  /** Approved texts, by step, and the answers that led up to them. */
  unsent?: { drafts: Record<string, Draft>; answers: ValueMap };
}

export interface Draft {
  text: string;
  edited: boolean;
  approvedAt: number;
  /** A digest of what the person was shown beside the text. */
  about: string;
  /** A digest of all that the inputs of the steps after the approval are made of. */
  context: string;
  /** A digest of the input of each step that was about to send it, by step. */
  sends: Record<string, string>;
  /** A step has sent it, or may have. */
  used?: true;
  /** Why it must be approved again. */
  objection?: string;
}

export type Settlement =
  | {
      state: 'done';
      receipt: Value;
      rememberMs?: number;
      borrowed?: KeyRef[];
      halfway?: Halfway;
      keepsWork?: true;
      wasEdited?: true;
    }
  | { state: 'rejected'; rememberMs?: number }
  | { state: 'free'; halfway?: Halfway }
  | { state: 'unknown'; reason: string; before?: FirstLook; self?: Value };

/** A change that does not apply to the key's state does nothing. Each yields the entry as it then stands. */
export type KeyChange =
  | { kind: 'claim'; hold: Hold; under?: { store: string; generation: number }; within?: KeyRef; words?: string }
  /** `by` names one execution of the attempt, since resetting a run through Temporal starts it again. */
  | { kind: 'intend'; token: string; by?: string; before?: FirstLook }
  /** Frees the key unless intent was recorded; after this the attempt can no longer record it. */
  | { kind: 'retract'; token: string }
  | { kind: 'settle'; token: string; to: Settlement }
  /** The holder's run has closed: a claim becomes free, an intent unknown. */
  | { kind: 'abandon'; token: string }
  /** A step without `once` was cut off, and may have acted. */
  | { kind: 'doubt'; hold: Hold; reason: string; under?: { store: string; generation: number }; words?: string }
  /** A later run's check saw the effect, which outweighs a `--not-done` that came while it looked. */
  | { kind: 'found'; receipt: Value; generation: number }
  /** In the store of checks: whether the check found a confirmed effect. A miss is never overwritten. */
  | { kind: 'audit'; found: boolean }
  /** Settles an unknown key. */
  | { kind: 'resolve'; to: Extract<Settlement, { state: 'done' | 'free' }> }
  /** Frees a key that no run holds. */
  | { kind: 'forget' }
  /** Makes a finished item an unfinished one. Its steps keep their keys, and it keeps its work. */
  | { kind: 'reopen' }
  /** Fills a free key. */
  | { kind: 'import'; entry: KeyEntry };

export interface KeyUpdate {
  ref: KeyRef;
  change: KeyChange;
}

/** Items of one `dedup` store, and the run that asks. */
export interface SiftRequest {
  store: string;
  keys: string[];
  runId: string;
}

/** All that a run needs to know of an item that another run has finished. */
export interface Finished {
  state: 'done' | 'rejected';
  runId?: string;
}

/** An answer for each key. A number is a position in `finished`, which keeps a run's history small. */
export interface Sifted {
  answers: (KeyEntry | number)[];
  finished: Finished[];
}

/** What tells whether a cache of a `dedup` store's finished items still holds. */
export interface StoreState {
  /** How often anyone has set out to free one of its items. */
  revision: number;
  /** Those who have not said that they are through. No cache may take in their keys. */
  freeing: { token: string; key: string }[];
  /** The digests of the caches that were made at this revision. */
  seals: string[];
}

export type StoreChange =
  | { kind: 'freeing'; token: string; key: string }
  | { kind: 'freed'; token: string }
  /** Applies only at the revision at which the cache's keys were read. */
  | { kind: 'seal'; revision: number; seal: string; replaces?: string };

export interface RateLimit {
  name: string;
  max?: number;
  perMs?: number;
  gapMs?: number;
  maxWaitMs: number;
}

export interface RateRequest {
  limit: RateLimit;
  /** Asking again with the same token yields the same slot. */
  token: string;
  /** Frees that slot instead: its step never got as far as acting. */
  giveBack?: true;
}

/** `at` is the next slot in epoch milliseconds; it is not reserved if it lies beyond `maxWaitMs`. */
export interface RateReply {
  reserved: boolean;
  /** The slot was free when it was asked for. A run's own clock may still be short of `at`. */
  due?: boolean;
  at: number;
}

/** Query that yields `LeftBehind`, for a run that has closed. */
export const LEFT_BEHIND_QUERY = 'left-behind';
/** What the run knew and had not told the ledger, as when it was terminated. Each change bears being repeated. */
export type LeftBehind = KeyUpdate[];
