export const RUN_QUEUE = 'pawl';
/** Watchers wait for as long as a run lasts, so they must not take the slots of steps. */
export const WATCH_QUEUE = 'pawl:watch';
export const LEDGER_QUEUE = 'pawl:ledger';
/** Only a worker whose project has `config/notify.json` serves this. */
export const COURIER_QUEUE = 'pawl:courier';
export const platformQueue = (platform: string) => `pawl-${platform}`;

/** No definition's id can start with this. */
export const INTERNAL_PREFIX = 'pawl:';
export const DEFINITION_TYPE = 'pawl:definition';
export const LEASE_TYPE = 'pawl:lease';
export const VISIT_TYPE = 'pawl:visit';
export const LOOK_TYPE = 'pawl:look';
export const KEY_TYPE = 'pawl:key';
export const STORE_TYPE = 'pawl:store';
export const RATE_TYPE = 'pawl:rate';
export const NOTICE_TYPE = 'pawl:notice';
export const COURIER_TYPE = 'pawl:courier';
export const LINES_TYPE = 'pawl:lines';
export const LISTENERS_TYPE = 'pawl:listeners';
export const QUEUE_TYPE = 'pawl:queue';
export const DAEMON_TYPE = 'pawl:daemon';
export const BATCH_TYPE = 'pawl:batch';
/** The internal workflows that start runs by themselves. While one is open, the project is not idle. */
export const STANDING_STARTER_TYPES = [DAEMON_TYPE, BATCH_TYPE];
export const SLOT_TYPE = 'pawl:slot';
export const SCHEDULE_PREFIX = 'pawl:schedule/';

export const definitionWorkflowId = (id: string) => `${DEFINITION_TYPE}/${id}`;
export const leaseWorkflowId = (profile: string) => `${LEASE_TYPE}/${profile}`;
export const noticeWorkflowId = (id: string) => `${NOTICE_TYPE}/${id}`;
export const daemonWorkflowId = (id: string) => `${DAEMON_TYPE}/${id}`;
export const scheduleId = (id: string) => `${SCHEDULE_PREFIX}${id}`;

/** Temporal adds the slot's time to this stem, which makes the ID of the slot's workflow. */
export const slotWorkflowIdStem = (id: string) => `${SLOT_TYPE}/${id}/scheduled`;
/** The run that a slot's workflow starts: `<id>/scheduled-<time>`. */
export const slotRunId = (slotWorkflowId: string) => slotWorkflowId.replace(`${SLOT_TYPE}/`, '');
export const isSlotRunId = (runId: string) => /\/scheduled-[\dT:-]+Z$/.test(runId);
export const slotTimeOf = (slotRunId: string) => Date.parse(slotRunId.replace(/^.*\/scheduled-/s, ''));

/** The id of a run that starts now and has no key. */
export const datedRunId = (id: string, uuid: string) => `${id}/${runStamp(uuid)}`;

export function runStamp(uuid: string): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${time}-${uuid.slice(0, 8)}`;
}

/** Every workflow of pawl's keeps what readers need under this memo key, so that reading needs no worker. */
export const MEMO_KEY = 'pawl';

/** The update that each internal workflow takes, as an update-with-start. */
export const CHANGE_UPDATE = 'change';
/** A definition's workflow also takes a list of changes, and answers as it stands after the last. */
export const CHANGES_UPDATE = 'changes';

/** This timeout is short, so that a killed worker's task moves on within seconds. */
export const WORKFLOW_TASK_TIMEOUT_MS = 4000;
/** A starter receives each run's record, and a large one takes long to load. */
export const STARTER_TASK_TIMEOUT_MS = 30_000;

/** How long an activity's worker may be silent before it counts as lost. */
export const HEARTBEAT_MS = { embedded: 3000, remote: 15_000 };
/** The global that a worker sets in workflow code when its server is not the embedded one. */
export const REMOTE_FLAG = 'pawlServerIsRemote';

/** The ApplicationFailure type of a step's activity; its detail describes the failure. */
export const STEP_FAILED = 'StepFailed';
