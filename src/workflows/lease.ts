import { getExternalWorkflowHandle } from '@temporalio/workflow';
import { LEASE_GRANTED_SIGNAL, type LeaseChange, type LeaseMemo, type LeaseTicket } from '../protocol/lease.ts';
import { keep, publish } from './keeper.ts';
import { Watchers } from './watchers.ts';

/** Who may use one browser profile, in arrival order. */
export function lease(seed: LeaseMemo): Promise<never> {
  let { line } = seed;
  const watchers = new Watchers((closed) => become(line.filter(({ chain }) => chain !== closed.chain)));
  // Nobody is held up by a holder that has gone, unless somebody waits.
  const watchHolder = () => watchers.only(line.length > 1 ? line.slice(0, 1) : []);

  function become(changed: LeaseTicket[]): void {
    const [formerHolder] = line;
    line = changed;
    publish({ line });
    watchHolder();
    const [holder] = line;
    if (!formerHolder || !holder || holder === formerHolder) return;
    // The signal fails if that run has closed; the watcher then moves the line on.
    getExternalWorkflowHandle(holder.runId)
      .signal(LEASE_GRANTED_SIGNAL, holder.ticket)
      .catch(() => {});
  }

  watchHolder();
  return keep<LeaseChange, LeaseMemo>({
    change(change) {
      const ticket = change.kind === 'request' ? change.ticket.ticket : change.ticket;
      const inLine = line.some((waiting) => waiting.ticket === ticket);
      if (change.kind === 'request' && !inLine) become([...line, change.ticket]);
      if (change.kind === 'release' && inLine) become(line.filter((waiting) => waiting.ticket !== ticket));
      return { line };
    },
    snapshot: () => ({ memo: { line }, seed: { line } }),
  });
}
