import type { LedgerEntry, UnknownEffect } from '../types.ts';

/** All that a person needs to settle an unknown effect. */
export interface EffectInDoubt extends UnknownEffect, Evidence, Outlook {
  /** The step has a proof or a check, and its run can still be read, so `lookAgain` works. */
  canLook: boolean;
  /** What later steps read of the step's value, such as `json.id`. A `link` fills those with `isLink`. */
  needs: { field: string; isLink: boolean }[];
}

/** What the step did. Each part is absent or empty once Temporal has forgotten the run. Secrets are left out. */
export interface Evidence {
  /** What kind of effect it was, such as "A POST request to https://example.com/posts". */
  action?: string;
  /** The texts that it sent or typed. */
  sent: { label: string; text: string }[];
  /** In whose name. */
  account?: string;
  /** The address of the page that is likeliest to show the effect. */
  lookAt?: string;
}

/** What each answer leads to, in whole sentences. */
export interface Outlook {
  ifDone: string;
  ifNotDone: string;
  /** The run whose retry carries the work on. Absent if there is none, or it cannot be retried now. */
  retry?: string;
}

/** A key that has just been settled. */
export interface Resolved extends LedgerEntry, Pick<Outlook, 'retry'> {
  /** What follows now, in sentences. */
  outlook: string[];
  /** The fields that later steps read, and that the receipt does not have. Absent if there are none. */
  lacks?: string[];
}

export type Look = { found: true; resolved: Resolved } | { found: false; why: string };
