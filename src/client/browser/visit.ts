import { randomUUID } from 'node:crypto';
import { closeTabAt } from '../../project/chrome/attach-tab.ts';
import { type BrowserTarget, findTarget } from '../../project/chrome/browser-targets.ts';
import { CdpLink } from '../../project/chrome/cdp-link.ts';
import { probeChrome } from '../../project/chrome/chrome.ts';
import { environmentOf } from '../../project/folder/dot-env.ts';
import { poll } from '../../project/system/poll.ts';
import { changeLease, readLease } from '../../project/temporal/leases.ts';
import { PawlError } from '../../protocol/errors.ts';
import { type LeaseTicket, STILL_VISITING_SIGNAL, VISIT_PATIENCE_MS } from '../../protocol/lease.ts';
import { RUN_QUEUE, VISIT_TYPE, WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names.ts';
import type { Session } from '../session.ts';
import { startChrome } from './start-chrome.ts';

export interface VisitOptions {
  /** A browser target. Default: `web`. */
  platform?: string;
  /** Open the tab behind the user's windows. */
  background?: boolean;
  /** Told once, if a run has the browser and must be waited for. */
  onBusy?(runId: string): void;
  /** Ends that wait. */
  signal?: AbortSignal;
}

/** A blank tab of a target's Chrome, while no run uses that Chrome. */
export interface BorrowedTab {
  target: BrowserTarget;
  link: CdpLink;
  targetId: string;
  headless: boolean;
}

/** Starts a target's Chrome if need be, takes its lease, and lends `work` a tab, which is closed afterwards. */
export async function visit<T>(
  session: Session,
  options: VisitOptions,
  work: (visit: BorrowedTab) => Promise<T>,
): Promise<T> {
  const env = environmentOf(session.project);
  const target = findTarget(session.project, options.platform ?? 'web', env);
  await startChrome(target, env);
  return withLease(session, target, options, async () => {
    const chrome = await probeChrome(target.cdpPort);
    if (!chrome) throw new PawlError('environment', `The Chrome for "${target.platform}" has quit. Try again.`);
    const link = await CdpLink.open(chrome.endpoint);
    let targetId: string | undefined;
    try {
      targetId = await link.createTab({ background: options.background ?? false });
      return await work({ target, link, targetId, headless: chrome.headless });
    } finally {
      link.close();
      if (targetId) await closeTabAt(target.cdpPort, targetId);
    }
  });
}

/** A lease is held by an open workflow. This one closes by itself if the command is killed. */
async function withLease<T>(session: Session, target: BrowserTarget, options: VisitOptions, work: () => Promise<T>) {
  const { profile, platform } = target;
  const runId = `${VISIT_TYPE}/${randomUUID()}`;
  const { firstExecutionRunId: chain } = await session.use(({ client }) =>
    client.workflow.start(VISIT_TYPE, {
      workflowId: runId,
      workflowIdConflictPolicy: 'USE_EXISTING',
      taskQueue: RUN_QUEUE,
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    }),
  );
  const ticket: LeaseTicket = { runId, chain, ticket: chain, platform, since: new Date().toISOString() };
  const sayAlive = () =>
    session.look(async (temporal) => temporal?.client.workflow.getHandle(runId).signal(STILL_VISITING_SIGNAL));
  const beat = setInterval(() => sayAlive().catch(() => {}), VISIT_PATIENCE_MS / 3);
  try {
    await session.use((temporal) => changeLease(temporal, profile, { kind: 'request', ticket }));
    let isTold = false;
    const isOurs = async () => {
      const [holder] = await session.use((temporal) => readLease(temporal, profile));
      if (!holder || holder.chain === chain) return true;
      if (!isTold) options.onBusy?.(holder.runId);
      isTold = true;
    };
    await poll(isOurs, Number.POSITIVE_INFINITY, options.signal);
    return await work();
  } finally {
    clearInterval(beat);
    const release = session.use((temporal) => changeLease(temporal, profile, { kind: 'release', ticket: chain }));
    await release.catch(() => {});
  }
}
