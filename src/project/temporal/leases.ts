import { basename } from 'node:path';
import type { LeaseChange, LeaseMemo, LeaseTicket } from '../../protocol/lease.ts';
import { LEASE_TYPE, leaseWorkflowId, RUN_QUEUE } from '../../protocol/names.ts';
import { changeKeeper, describeIfExists, memoOf } from './keepers.ts';
import { isRunOpen } from './run-outcome.ts';
import type { Temporal } from './temporal.ts';

/** Workers on several machines each see a profile under their own home folder, and must still share its lease. */
const leaseId = ({ embedded }: Temporal, profile: string) => leaseWorkflowId(embedded ? profile : basename(profile));

export function changeLease(temporal: Temporal, profile: string, change: LeaseChange): Promise<LeaseMemo> {
  return changeKeeper<LeaseMemo, LeaseMemo>(
    {
      client: temporal.client,
      type: LEASE_TYPE,
      workflowId: leaseId(temporal, profile),
      taskQueue: RUN_QUEUE,
      seed: (memo = { line: [] }) => memo,
    },
    change,
  );
}

/** The holder of a browser profile, then those who wait for it. Needs no worker. */
export async function readLease(temporal: Temporal, profile: string): Promise<LeaseTicket[]> {
  const line = memoOf<LeaseMemo>(await describeIfExists(temporal.client, leaseId(temporal, profile)))?.line ?? [];
  const open = await Promise.all(line.map((ticket) => isRunOpen(temporal, ticket)));
  return line.filter((_, index) => open[index]);
}
