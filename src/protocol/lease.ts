import type { RunRef } from './run-ref.ts';

export interface LeaseTicket extends RunRef {
  /** Tells a run's requests apart, since it may take and give up a lease many times. */
  ticket: string;
  platform: string;
  since: string;
}

/** Who may use a browser profile. The first in line holds it. */
export interface LeaseMemo {
  line: LeaseTicket[];
}

export type LeaseChange = { kind: 'request'; ticket: LeaseTicket } | { kind: 'release'; ticket: string };

/** Signal from a lease to the run that has moved to the head of the line, with its ticket. */
export const LEASE_GRANTED_SIGNAL = 'pawl:lease-granted';

/** Signal from a command that holds a lease to its visit, which closes if it hears none for this long. */
export const STILL_VISITING_SIGNAL = 'pawl:still-visiting';
export const VISIT_PATIENCE_MS = 15_000;
