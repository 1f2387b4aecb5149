import type { RunRef } from './run-ref.ts';

/* A definition's `on` starts a run for each event: a request to its webhook, or a file that has arrived. */

export const SIGNATURES = ['bearer', 'standard', 'github', 'gitea'] as const;

export interface WebhookSetting {
  /** The name of the variable that holds the secret. The secret itself is never stored. */
  secretName: string;
  signature: (typeof SIGNATURES)[number];
  /** These two are as the definition has them, with their expressions. */
  key?: string;
  if?: string | boolean;
}

export interface FilesSetting {
  pattern: string;
  /** How long a file must have stayed the same. */
  settleMs: number;
}

export interface EventSettings {
  webhook: WebhookSetting;
  files: FilesSetting;
}

export type EventKind = keyof EventSettings;

/** What a worker says of a listener. */
export interface ListenerReport {
  url?: string;
  /** Why events cannot arrive, and what to do. */
  problem?: string;
}

/** One key of a workflow's `on`, as it was applied. */
export interface Listener<Kind extends EventKind = EventKind> {
  kind: Kind;
  /** The definition's id. */
  id: string;
  setting: EventSettings[Kind];
  paused: boolean;
  /** How often a report was asked for. A report counts only if it answers the latest request. */
  asked: number;
  report?: ListenerReport;
}

export type ListenerChange = { of: Pick<Listener, 'kind' | 'id'> } & (
  | { kind: 'put'; setting: Listener['setting'] }
  | { kind: 'remove' }
  | { kind: 'pause'; paused: boolean }
  | { kind: 'ask' }
  | { kind: 'report'; asked: number; report: ListenerReport }
);

export interface ListenersMemo {
  listeners: Listener[];
}

export const findListener = <Kind extends EventKind>(listeners: Listener[], of: { kind: Kind; id: string }) =>
  listeners.find((each): each is Listener<Kind> => each.kind === of.kind && each.id === of.id);

export const listenersOf = <Kind extends EventKind>(listeners: Listener[], kind: Kind) =>
  listeners.filter((each): each is Listener<Kind> => each.kind === kind);

/** The event that started a run. */
export interface RunEvent {
  kind: EventKind;
  /** What a repeat of it is known by. Absent if each one is new. */
  key?: string;
  /** The file, from the project's root, and the digest of what it held. */
  file?: { path: string; digest: string };
}

/** A workflow's queue holds the runs of its events that cannot begin yet, in the order in which they joined. */
export type QueueChange = { kind: 'join' | 'leave'; run: RunRef };

export interface QueueMemo {
  length: number;
  /** The id of the run whose turn it is. */
  next?: string;
}

/** Signal to a queued run that has come to the front. */
export const TURN_SIGNAL = 'pawl:turn';

/** docs/reference/events.md states each of these. */
export const EVENT_LIMITS = {
  bodyBytes: 5 * 2 ** 20,
  /** Of all the bodies that a worker holds at one time. */
  heldBytes: 40 * 2 ** 20,
  connections: 256,
  headersMs: 5000,
  requestMs: 10_000,
  /** One webhook takes this many events at once, and then `perSecond`. */
  burst: 200,
  perSecond: 10,
  queued: 1000,
} as const;
