import type { Problem } from '../formats/problem.ts';
import type { AgentDefaults } from '../protocol/agent.ts';
import type { ListedRecord, OpenRun, WorkflowState } from '../protocol/definition.ts';
import type { QueueMemo } from '../protocol/events.ts';
import type { FormatName } from '../protocol/format-traits.ts';
import type { InboxItem, RunProgress } from '../protocol/run.ts';
import type { DaemonState } from '../protocol/starters.ts';
import type { Budget } from '../protocol/usage.ts';
import type { Value, ValueMap } from '../protocol/value.ts';

export type { Problem };

export interface PawlOptions {
  /** The project's folder. Default: the nearest project upward from the working directory. */
  project?: string;
  /** Where its state lives. Default: `PAWL_STATE_DIR`, else `.pawl/` in the project. */
  stateDir?: string;
  /** A folder of `*.Flow.json` files to use in place of `Flow/`. Default: `FLOW_DIR`. */
  flowDir?: string;
}

export interface StartOptions {
  /** Merged deeply over the definition's defaults and `config/<id>.json`. */
  config?: ValueMap;
  /** The paths of keys to take out of those defaults first, such as `[['headers', 'Accept']]`. */
  unset?: string[][];
  /** What expressions see as `input`. */
  input?: Value;
  /** Makes the start idempotent: the same key joins the same run, open or closed, whatever the other options say. */
  key?: string;
  /** Runs only the steps that change nothing, and logs what the others would have done. */
  dryRun?: boolean;
  /** Runs against the practice sites, with a browser and ledger stores of its own. */
  practice?: boolean;
  /** With `practice`: empties those sites and stores first. */
  fresh?: boolean;
  budget?: Budget;
  /** The defaults for what the run's agent steps leave out. */
  agent?: AgentDefaults;
  /** The environment that the run's steps see. Default: this process's. */
  env?: Record<string, string | undefined>;
  /** The folder that their relative paths start from. Default: this process's working directory. */
  cwd?: string;
  /** Called ahead of the start with each warning about the definition or `.env`. */
  onWarning?(warning: Problem): void;
  /** @internal What follows the `/` in the id of a run without a `key`. Two tries with one stamp start one run. */
  stamp?: string;
}

export interface StartedRun {
  /** The definition's id. */
  id: string;
  runId: string;
  /** The `key` had been used before, so nothing new was started. */
  joined?: true;
  /** For a practice run: the page that shows what was posted. */
  practiceSites?: string;
}

export interface WaitOptions {
  /** Ends the waiting, with the signal's reason. The run goes on. */
  signal?: AbortSignal;
}

export interface RunWaitOptions extends WaitOptions {
  /** For a run that is known to exist: waits also for a server that is unreachable from the start. */
  patient?: boolean;
}

export interface LogOptions extends WaitOptions {
  /** Keeps yielding entries until the run has closed. */
  follow?: boolean;
}

export interface StopOptions {
  /** Kills running steps without waiting for their checkpoint. A `once` step that is cut off may end unknown. */
  now?: boolean;
}

/** What a name stands for. */
export type Identified = { kind: 'workflow'; id: string } | { kind: 'run'; id: string; runId: string };

export interface DefinitionInfo {
  id: string;
  name: string;
  description?: string;
  /** Absent if the file is gone. */
  format?: FormatName;
  schedule?: Value;
  platform?: string;
  hidden: boolean;
  /** Set if its file lies in `definitions/shipped/`, where `pawl init` put it. */
  shipped?: true;
  /** An absolute path; null for a workflow that is known only by its runs. */
  file: string | null;
  /** The definition as it is written; null if the file is gone or unreadable. */
  definition: Value;
  /** One of `problems` is an error, so it cannot be started. */
  broken: boolean;
  problems: Problem[];
}

export interface DefinitionDetails extends DefinitionInfo {
  file: string;
  /** The defaults with `config/<id>.json` merged in; null if the definition is broken. */
  config: ValueMap | null;
}

export interface WorkflowStatus extends DefinitionInfo {
  state: WorkflowState;
  running: OpenRunStatus[];
  /** When its schedule or daemon next starts a run; null if neither will. */
  nextRunAt: string | null;
  /** Set while its schedule is paused. */
  schedulePaused?: true;
  /** While a workflow has a daemon, its `status` is `running` between cycles too. */
  daemon: DaemonState | null;
  /** Each is set while that key of its `on` is applied. */
  webhook?: ListenerStatus;
  files?: ListenerStatus;
  /** Set while runs of its events wait to begin. They are not among `running`. */
  queue?: QueueMemo;
  /** The ids of its events' runs that went wrong in the last 7 days, and that no retry has mended. Absent if there are none. */
  failedEvents?: string[];
  /** The browser profiles that its runs hold or wait for. */
  browsers: BrowserQueue[];
  unknownEffects: UnknownEffect[];
  /** The last run, if it ended on unknown effects that have all been settled since. Its retry does what is left. */
  settledRun?: string;
  /** The repairs that its steps have left, and that no run waits for. Absent if there are none. */
  repairs?: InboxItem[];
}

export interface ListenerStatus {
  /** What was applied, in words. */
  when: string;
  paused: boolean;
  /** Where a webhook listens. */
  url?: string;
  /** Why events cannot arrive, and what to do. */
  problem?: string;
}

/** With `outputOmitted`, the output was large and reads as null here. `history` and `wait` have it. */
export type RecentRun = ListedRecord;

export interface OpenRunStatus extends Omit<OpenRun, 'chain'> {
  /** What it does or waits for, besides the items of `inbox`. */
  active: RunProgress['active'];
  inbox: InboxItem[];
  /** It waits only inside `dedup` items, so it is in no other run's way. */
  waitsInItems?: true;
}

export interface BrowserQueue {
  platform: string;
  profile: string;
  /** Run ids; `waiting` is in arrival order. */
  holder: string;
  waiting: string[];
}

/** A side effect that may or may not have happened. It is not repeated until it is resolved. */
export interface UnknownEffect {
  store: string;
  key: string;
  /** The loop's item that it was for, on one line. Absent if the key says as much. */
  words?: string;
  reason: string;
  since: string;
  /** The run that left it unknown, and the step's label there. An imported key has neither. */
  runId?: string;
  step?: string;
  /** What to type if it did happen, and if it did not. */
  commands: { done: string; notDone: string };
}

export interface LedgerEntry {
  kind: 'dedup' | 'once';
  store: string;
  /** A `once` step under a `dedup` item reads `<item's key>#<path to the step>`. */
  key: string;
  state: 'free' | 'claimed' | 'intent' | 'done' | 'rejected' | 'unknown';
  changedAt: string;
  /** The run that holds it, or that settled it. */
  runId?: string;
  receipt?: Value;
  /** Why it is unknown. */
  reason?: string;
  expiresAt?: string;
}

/** `receipt` is the step's value. `link` is the effect's permalink, which is put where later steps look for it. */
export type Resolution = { done: true; receipt?: Value; link?: string } | { done: false };

export interface ImportOptions {
  /** Called as the keys are stored. */
  onProgress?(keys: { done: number; total: number }): void;
}

export interface ImportReport {
  imported: number;
  /** Keys that the ledger already had, which were left as they were, and keys that have expired. */
  skipped: number;
  /** On standby: the open runs that the keys show to have gone on since, and that were ended. Absent if none. */
  endedRuns?: string[];
}

export interface LoginOptions {
  /** Logs in to the practice sites, which takes no person, and resumes practice runs only. */
  practice?: boolean;
  /** Called once the login page is open, for telling the person. A headless Chrome shows them no window. */
  onPage?(page: { url: string; headless: boolean; cdpPort: number }): void;
}

export interface LoginResult {
  platform: string;
  /** The ids of the runs that were waiting for this login. */
  resumed: string[];
}
