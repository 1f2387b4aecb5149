const PRAGMAS = { journal_mode: 'WAL', synchronous: 'FULL' };

const DYNAMIC_CONFIG = {
  // These make a step several times faster.
  'history.transferProcessorMaxPollRPS': 1000,
  'system.enableActivityEagerExecution': true,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  'history.timerProcessorMaxTimeShift': '100ms',
  // Update-with-start, which older servers have off.
  'frontend.enableExecuteMultiOperation': true,
  // Runs that race for one key, lease or definition each have an update in flight; the default refuses the 11th.
  'history.maxInFlightUpdates': 10_000,
  // Each open run is watched by a long poll, and each command lists workflows.
  'frontend.namespaceCount': 20_000,
  'frontend.namespaceRPS.visibility': 1000,
  // Otherwise a workflow that continues as new within a second of its start is held back.
  'history.workflowIdReuseMinimalInterval': '0s',
  // A definition's memo holds its last runs, and would put a warning in the log at each change.
  'limit.memoSize.warn': 1024 * 1024,
  // Otherwise a step can be handed to a worker that has just stopped listening, and counts as cut off.
  'frontend.enableCancelWorkerPollsOnShutdown': true,
  // Otherwise a quiet run is deleted only minutes later. Its parent, for whose sake that waits, has ended by then.
  'history.transferProcessorEnsureCloseBeforeDelete': false,
  // No request has this host. The HTTP API cannot be switched off, and would take a form's POST from any web page.
  'frontend.httpAllowedHosts': ['no host'],
  // Otherwise the server reports to Temporal's makers once a day.
  'frontend.enableServerVersionCheck': false,
};

/** The flags of `temporal server start-dev` that make it fast, and keep it durable and private. */
export const SERVER_FLAGS: string[] = [
  ...Object.entries(PRAGMAS).flatMap(([name, value]) => ['--sqlite-pragma', `${name}=${value}`]),
  ...Object.entries(DYNAMIC_CONFIG).flatMap(([name, value]) => [
    '--dynamic-config-value',
    `${name}=${JSON.stringify(value)}`,
  ]),
];
