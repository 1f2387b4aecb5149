import type { RunRef } from './definition.ts';
import { shellCommand } from './shell-command.ts';
import type { Value, ValueMap } from './value.ts';

export interface KeyRef {
  kind: 'dedup' | 'once';
  store: string;
  key: string;
  /** For a `once` key that has no `key` of its own: the way to its step from the `dedup` item or run that `key` names. */
  path?: string;
}

/** The key as users see and type it. */
export function displayKey({ key, path }: KeyRef): string {
  return path === undefined ? key : `${key}#${path}`;
}

/** What to type to settle an unknown key. */
export function resolveCommand(ref: KeyRef, flag: '--done' | '--not-done'): string {
  const names = [ref.store, displayKey(ref)];
  const looksLikeOption = names.some((name) => name.startsWith('-'));
  return shellCommand('pawl', 'resolve', ...(looksLikeOption ? [flag, '--', ...names] : [...names, flag]));
}

/** One attempt's hold on a key. Every later change by that attempt must show the token. */
export interface Hold {
  owner: RunRef;
  token: string;
  step: string;
}

export type KeyState =
  | { state: 'free' }
  | { state: 'claimed'; hold: Hold }
  | { state: 'intent'; hold: Hold; by?: string }
  | { state: 'done'; receipt: Value; hold?: Hold; expiresAt?: number }
  | { state: 'rejected'; hold?: Hold; expiresAt?: number }
  | { state: 'unknown'; reason: string; hold?: Hold };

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
  halfway?: Halfway;
};

/** What the key of a `dedup` item that has acted, but not finished, keeps for the next run. */
export interface Halfway {
  /** What people and models answered on the way, by step. */
  answers: ValueMap;
  /** One of its effects was unknown. */
  inDoubt: boolean;
}

export type Settlement =
  | { state: 'done'; receipt: Value; rememberMs?: number }
  | { state: 'rejected'; rememberMs?: number }
  | { state: 'free'; halfway?: Halfway }
  | { state: 'unknown'; reason: string };

/** A change that does not apply to the key's state does nothing. Each yields the entry as it then stands. */
export type KeyChange =
  | { kind: 'claim'; hold: Hold; under?: { store: string; generation: number } }
  /** `by` names one execution of the attempt, since resetting a run through Temporal starts it again. */
  | { kind: 'intend'; token: string; by?: string }
  /** Frees the key unless intent was recorded; after this the attempt can no longer record it. */
  | { kind: 'retract'; token: string }
  | { kind: 'settle'; token: string; to: Settlement }
  /** The holder's run has closed: a claim becomes free, an intent unknown. */
  | { kind: 'abandon'; token: string }
  /** Settles an unknown key. */
  | { kind: 'resolve'; to: Extract<Settlement, { state: 'done' | 'free' }> }
  /** Frees a key that no run holds. */
  | { kind: 'forget' }
  /** Fills a free key. */
  | { kind: 'import'; entry: KeyEntry };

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
