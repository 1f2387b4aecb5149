import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { type InjectedSinks, NativeConnection, type WorkerOptions } from '@temporalio/worker';
import { engineActivities, watchActivities } from '../activities/engine/engine-activities.ts';
import { ledgerActivities } from '../activities/engine/ledger-activities.ts';
import type { Host } from '../activities/host.ts';
import { lendWorkerEnvironment } from '../activities/run-environment.ts';
import { appendToRunItems, appendToRunLog, keepRunGraph } from '../activities/run-log.ts';
import { stepActivities } from '../activities/step/step-activities.ts';
import { isDrill } from '../project/folder/drill-files.ts';
import type { Project } from '../project/folder/project.ts';
import type { RunningStep } from '../project/supervisor/messages.ts';
import { bestEffort } from '../project/system/poll.ts';
import { dataConverter } from '../project/temporal/stored-values.ts';
import { connectTo, locateServer } from '../project/temporal/temporal.ts';
import type { RunSinks } from '../protocol/activity-types.ts';
import { COURIER_QUEUE, LEDGER_QUEUE, platformQueue, RUN_QUEUE, WATCH_QUEUE } from '../protocol/names.ts';
import { keepListening } from './events/keep-listening.ts';
import { keepHouse } from './housekeeping/keep-house.ts';
import { offerNoticeDuty } from './notice-duty.ts';
import { Pollers } from './pollers.ts';
import { RunningSteps } from './running-steps.ts';
import { chosenPlatforms, installRuntime, knownPlatforms } from './worker-settings.ts';

export interface ServeOptions {
  /** The browser targets to serve. Default: `PAWL_PLATFORMS`, else all. */
  platforms?: string[];
  /** A person started this worker, so runs that have no shell may use its environment. */
  lends?: boolean;
  /** The state folder is on standby. Only the ledger is served, so that keys can be imported. */
  standby?: boolean;
  /** Aborts to make the worker take no more work, finish its steps and end. */
  signal: AbortSignal;
  steps?: RunningSteps;
  /** Asked once `signal` has aborted: whether another worker serves the ledger from now on. */
  hasSuccessor?: () => boolean;
  onReady?: (host: Host) => void;
  /** Told which steps are left, once `signal` has aborted and at each change. */
  onFinishing?: (left: RunningStep[]) => void;
  /** The worker serves the ledger until this resolves, as the steps of earlier workers may still need it. */
  beforeEnd?: () => Promise<unknown>;
}

/** Steps and watchers mostly wait, and must never keep a run from beginning or ending. */
const ACTIVITY_SLOTS = 2000;

/** How long to wait for the ledger's last tasks. They take milliseconds, unless the server is gone. */
const CLOSING_MS = 3000;

/** How long the worker's being ready waits for its webhooks' port to open. */
const LISTENING_PATIENCE_MS = 5000;

const built = (file: string) => fileURLToPath(new URL(`../${file}`, import.meta.url));

const WORKFLOWS = {
  /** Thousands of keys and parked runs stay open; only the recent ones need to be in memory. */
  maxCachedWorkflows: 50,
  stickyQueueScheduleToStartTimeout: '1s',
  /**
   * The SDK reads this, but declares it only among its defaults. When workflow code outlasts it, Node aborts the whole
   * worker and cuts off every run's steps, and a busy machine can reach the default of 5 s.
   */
  isolateExecutionTimeout: '2m',
} satisfies Partial<WorkerOptions> & { isolateExecutionTimeout: string };

/** For activities that only wait, and that the next worker can take over at any time. */
const WAITING = { maxHeartbeatThrottleInterval: '2s', shutdownGraceTime: 0 } satisfies Partial<WorkerOptions>;

/** Polls every queue of pawl's until `signal` aborts or one of the pollers fails. The process should then exit. */
export async function serve(project: Project, options: ServeOptions): Promise<void> {
  const { signal, steps = new RunningSteps() } = options;
  const platforms = chosenPlatforms(project, options.platforms);
  if (options.lends) lendWorkerEnvironment();
  const metrics = await installRuntime(project);
  const server = await locateServer(project);
  const connecting = NativeConnection.connect(server.connection);
  // If both connections fail, the client's error is the one to show, as it says what to do.
  connecting.catch(() => {});
  const temporal = await connectTo(project, server);
  const connection = await connecting;
  if (signal.aborted) return;
  const common = {
    connection,
    namespace: server.namespace,
    dataConverter: { ...dataConverter(project), payloadConverterPath: built('workflows/payload-converter.cjs') },
    maxConcurrentActivityTaskExecutions: ACTIVITY_SLOTS,
    maxHeartbeatThrottleInterval: '500ms',
    // A step is ended by its own timeout, and not by the worker's leaving.
    shutdownGraceTime: '365d',
  } satisfies Partial<WorkerOptions>;

  // Workflow code has no other way to learn, before its first activity, that its server is a remote one.
  const codePath = built(server.embedded ? 'workflow-bundle.js' : 'workflow-bundle-remote.js');
  const workflows = { ...WORKFLOWS, workflowBundle: { codePath } };
  const pollers = new Pollers();
  const host: Host = {
    project,
    temporal,
    drilled: isDrill(project),
    async servePlatforms(wanted) {
      const served = wanted.filter((platform) => platforms?.includes(platform) ?? true);
      const adding = served.map((platform) => {
        const activities = steps.watch(stepActivities(host), platform);
        return pollers.add({
          ...common,
          taskQueue: platformQueue(platform),
          activities,
          maxConcurrentActivityTaskPolls: 2,
        });
      });
      await Promise.all(adding);
    },
  };
  const sinks: InjectedSinks<RunSinks> = {
    runLog: {
      append: { fn: ({ workflowId }, ...lines) => appendToRunLog(project, workflowId, ...lines) },
      itemize: { fn: ({ workflowId }, notes) => appendToRunItems(project, workflowId, notes) },
      draw: { fn: ({ workflowId }, plan) => keepRunGraph(project, workflowId, plan) },
    },
  };
  const activities = { ...steps.watch(stepActivities(host)), ...engineActivities(host), ...ledgerActivities(host) };

  const serveRuns = () =>
    Promise.all([
      pollers.add({ ...common, ...workflows, taskQueue: RUN_QUEUE, activities, sinks }),
      pollers.add({ ...common, ...WAITING, taskQueue: WATCH_QUEUE, activities: watchActivities(host) }),
      host.servePlatforms(platforms ?? knownPlatforms(project)),
    ]);

  try {
    await Promise.all([
      options.standby || serveRuns(),
      options.standby || bestEffort(keepListening(host, signal), LISTENING_PATIENCE_MS),
      // The ledger has a worker of its own, because runs hold their workflow task slots while they wait for a key.
      pollers.add({ ...common, ...workflows, taskQueue: LEDGER_QUEUE, namespace: server.ledgerNamespace }),
    ]);
    options.onReady?.(host);
    if (!options.standby) void keepHouse(project, temporal, signal);
    if (!options.standby)
      void offerNoticeDuty(host, signal, (activities) =>
        pollers.add({ ...common, ...WAITING, taskQueue: COURIER_QUEUE, activities }),
      );
    await pollers.runUntil(signal);
  } finally {
    metrics?.close();
    // Running steps record their intents in the ledger, so its queue is served to the last. If there is a successor,
    // that serves it alone, since it may be a newer build that knows more kinds of change.
    const stopped = pollers.shutDown(options.hasSuccessor?.() ? undefined : LEDGER_QUEUE);
    await steps.finish(stopped, (left) => {
      options.onFinishing?.(left);
      leaveIdleTabs(steps).catch(console.error);
    });
    await options.beforeEnd?.();
    await Promise.race([pollers.shutDown(), sleep(CLOSING_MS)]);
  }
}

/** Detaches from the tabs that no step uses, so that this worker does not answer dialogs meant for the next one. */
async function leaveIdleTabs(steps: RunningSteps): Promise<void> {
  if (!steps.hasServedPlatform) return;
  const { disconnectBrowsers } = await import('../activities/browser/run-browser.ts');
  await disconnectBrowsers(steps.current.flatMap(({ platform }) => platform ?? []));
}
