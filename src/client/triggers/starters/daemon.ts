import { handOverLaunch } from '../../../project/supervisor/launch-context.ts';
import { readDefinitionState } from '../../../project/temporal/definition-state.ts';
import { describeIfExists, memoOf } from '../../../project/temporal/keepers.ts';
import type { Temporal } from '../../../project/temporal/temporal.ts';
import { stoppedWords } from '../../../protocol/definition.ts';
import { PawlError } from '../../../protocol/errors.ts';
import { DAEMON_TYPE, daemonWorkflowId } from '../../../protocol/names.ts';
import { shellCommand } from '../../../protocol/shell-command.ts';
import type { DaemonInput, DaemonState } from '../../../protocol/starters.ts';
import { isOpen } from '../../runs/find-run.ts';
import { checkSettings, launchOf, planToStart } from '../../runs/start-run.ts';
import type { Session } from '../../session.ts';
import { type Trigger, waitsInTheWay } from '../trigger.ts';
import { starterAt, startStarter, stopStarter } from './starter.ts';
import type { Daemon, DaemonOptions } from './types.ts';

const HOUR_MS = 3_600_000;
const MAX_INTERVAL_MS = 366 * 24 * HOUR_MS;

export async function startDaemon(session: Session, workflow: string, options: DaemonOptions): Promise<Daemon> {
  const { project } = session;
  const { config, input, intervalMs = HOUR_MS } = options;
  if (!(intervalMs >= 1 && intervalMs <= MAX_INTERVAL_MS)) {
    throw new PawlError('usage', "A daemon's interval must be above 0 and at most a year.");
  }
  const { plan, file } = planToStart(project, workflow, options);
  checkSettings(plan, Object.keys(config ?? {}));
  const { id } = plan;
  const seed: DaemonInput = { id, input: { config, input, file }, state: { intervalMs, cycles: 0 } };
  const workflowId = daemonWorkflowId(id);
  const stop = shellCommand('pawl', 'stop', id);
  const taken = new PawlError('busy', `"${id}" has a daemon already. End it with \`${stop}\`.`);

  await session.use(async (temporal) => {
    if ((await readDefinitionState(temporal, id)).stopped) {
      throw new PawlError('stopped', stoppedWords(id));
    }
    // This check comes ahead of the hand-over, which would replace the running daemon's environment with this shell's.
    if (await hasDaemon(temporal, id)) throw taken;
    await handOverLaunch(project, workflowId, launchOf(options));
    if (!(await startStarter(temporal, DAEMON_TYPE, workflowId, seed))) throw taken;
  });
  return { id, ...starterAt<DaemonState>(session, workflowId) };
}

export const daemonTrigger: Trigger = {
  list: listDaemons,
  keepsRunning: {
    as: 'a daemon',
    isOpen: hasDaemon,
    stop: (temporal, id, options) => stopStarter(temporal, daemonWorkflowId(id), options),
  },
  summary: {
    fact: ({ daemon }) => (daemon ? 'daemon' : undefined),
    heldUp({ running, daemon }) {
      const run = running.find((each) => each.runId === daemon?.runId && waitsInTheWay(each));
      return run && `starts no cycle of its daemon while a run waits: \`${shellCommand('pawl', 'show', run.runId)}\``;
    },
  },
};

async function hasDaemon({ client }: Temporal, id: string): Promise<boolean> {
  const daemon = await describeIfExists(client, daemonWorkflowId(id));
  return daemon !== undefined && isOpen(daemon);
}

/** The daemons by their definition's id. This takes one call, but may miss a change of the last moment. */
async function listDaemons({ client }: Temporal) {
  const daemons = new Map<string, { daemon: DaemonState; nextRunAt?: string }>();
  const query = `WorkflowType = '${DAEMON_TYPE}' AND ExecutionStatus = 'Running'`;
  for await (const listed of client.workflow.list({ query })) {
    const daemon = memoOf<DaemonState>(listed);
    if (daemon)
      daemons.set(listed.workflowId.slice(daemonWorkflowId('').length), { daemon, nextRunAt: daemon.nextRunAt });
  }
  return daemons;
}
