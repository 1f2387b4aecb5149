import { projectAt } from '../project/folder/project.ts';
import type { Graph } from '../protocol/graph.ts';
import type { AnswerFile } from '../protocol/question-files.ts';
import type { InboxItem, LogEntry, RunProgress, RunRecord } from '../protocol/run.ts';
import type { Value } from '../protocol/value.ts';
import { logIn } from './admin/browser/log-in.ts';
import { locateProject } from './admin/locate-project.ts';
import { deleteDefinition, resetWorkflow, signalRun, stopRun, stopWorkflow } from './control.ts';
import { createDefinition } from './definitions/create-definition.ts';
import { definitionDetails, definitionGraph, validateDefinitions } from './definitions/definitions.ts';
import { Flows } from './flows/flows.ts';
import { listInbox, settleItem } from './inbox/inbox.ts';
import { supply } from './inbox/supply.ts';
import { carryOver } from './ledger/carry-over.ts';
import { forgetKey, listLedger, resolveKey } from './ledger/ledger.ts';
import { exportLedger, type LedgerExport } from './ledger/ledger-file.ts';
import { importProject, type ProjectImport } from './ledger/move-in/import-project.ts';
import { identify } from './runs/identify.ts';
import { type RetryOptions, retryRun } from './runs/retry.ts';
import { startRun } from './runs/start-run.ts';
import { readRunGraph, readSteps, type StepsOptions, type StepsPage } from './runs/steps.ts';
import { readLog, readProgress, waitForRun } from './runs/watch-run.ts';
import { Session } from './session.ts';
import { listStatuses, readHistory, statusOf } from './status.ts';
import { writeSummary } from './summary.ts';
import { schedulesOf } from './triggers/schedules/schedules.ts';
import type { Schedules } from './triggers/schedules/types.ts';
import { orchestrate, runDue } from './triggers/starters/batch.ts';
import { startDaemon } from './triggers/starters/daemon.ts';
import { listDaily } from './triggers/starters/daily.ts';
import type {
  Batch,
  BatchOptions,
  Daemon,
  DaemonOptions,
  DailyWorkflow,
  DueOptions,
} from './triggers/starters/types.ts';
import type {
  DefinitionDetails,
  DefinitionInfo,
  Identified,
  ImportOptions,
  ImportReport,
  LedgerEntry,
  LoginOptions,
  LoginResult,
  LogOptions,
  PawlOptions,
  Resolution,
  StartedRun,
  StartOptions,
  StopOptions,
  WaitOptions,
  WorkflowStatus,
} from './types.ts';

/** What has been done already, project-wide. A `key` is given as `LedgerEntry.key` shows it. */
export interface Ledger {
  /** Every key that is not free, by store and key. */
  list(store?: string): Promise<LedgerEntry[]>;
  /** Lets the item or step be done again, and yields what was forgotten. Refused while a run holds the key. */
  forget(store: string, key: string): Promise<LedgerEntry[]>;
  /** Settles an unknown effect, named by its key or by the key of the `dedup` item that has only this one. */
  resolve(store: string, key: string, resolution: Resolution): Promise<LedgerEntry>;
  /** A JSON document for `import`. An effect that is under way is exported as unknown. */
  export(store?: string): Promise<LedgerExport>;
  /** Checks the whole document, then adds the keys that the ledger does not have. */
  import(document: unknown, options?: ImportOptions): Promise<ImportReport>;
}

/**
 * A client for one project. It connects on first use, and starts the embedded server and worker if they are needed.
 *
 * A `workflow` is an id, an alias or a definition's path. What a user can put right is thrown as a `PawlError`; a run
 * that fails is no error, but a record that says so.
 */
export class Pawl {
  /** The project's folder, as an absolute path. */
  readonly project: string;
  readonly flows: Flows;
  readonly ledger: Ledger;
  readonly schedules: Schedules;
  readonly #session: Session;

  constructor({ project, stateDir, flowDir }: PawlOptions = {}) {
    const located = locateProject(project, flowDir);
    this.project = located.root;
    const session = new Session({ ...located, ...projectAt(this.project, stateDir) });
    this.#session = session;
    this.flows = new Flows(session);
    this.schedules = schedulesOf(session);
    this.ledger = {
      list: (store) => listLedger(session, store),
      forget: (store, key) => forgetKey(session, store, key),
      resolve: (store, key, resolution) => resolveKey(session, store, key, resolution),
      export: (store) => exportLedger(session, store),
      import: (document, options) => carryOver(session, document, options),
    };
  }

  /** Resolves once the run is admitted. Refused if the workflow is stopped or at its `concurrency`. */
  start(workflow: string, options: StartOptions = {}): Promise<StartedRun> {
    return startRun(this.#session, workflow, options);
  }

  /** The run's record, however it ends. Outlasts restarts of the server and the worker. */
  wait(runId: string, options: WaitOptions = {}): Promise<RunRecord> {
    return waitForRun(this.#session, runId, options);
  }

  /** `start`, then `wait`. */
  async run(workflow: string, options: StartOptions & WaitOptions = {}): Promise<RunRecord> {
    options.signal?.throwIfAborted();
    return this.wait((await this.start(workflow, options)).runId, options);
  }

  /**
   * Starts a new run of the definition as it is now, with the closed run's config and input. It reuses the value of
   * each step that finished with the same input, and repeats no `once` effect.
   */
  retry(runId: string, options: RetryOptions = {}): Promise<StartedRun> {
    return retryRun(this.#session, runId, options);
  }

  /** A page of a run's visits to steps, open or closed, as far as workers on this machine noted them. */
  steps(runId: string, options: StepsOptions = {}): Promise<StepsPage> {
    return readSteps(this.#session, runId, options);
  }

  /** Like `graph`, but of the plan that this run follows. Empty until a worker on this machine has begun it. */
  runGraph(runId: string): Promise<Graph> {
    return readRunGraph(this.#session, runId);
  }

  /** Runs the workflow now, and again after each interval, until it is stopped. A workflow has one daemon at most. */
  daemon(workflow: string, options: DaemonOptions = {}): Promise<Daemon> {
    return startDaemon(this.#session, workflow, options);
  }

  /** Runs these in order on each platform, and the platforms side by side. Those with no platform share one queue. */
  orchestrate(workflows: string[], options: BatchOptions = {}): Promise<Batch> {
    return orchestrate(this.#session, workflows, options);
  }

  /** The workflows whose `schedule` is "daily", and which of them `runDue` would skip. */
  async daily(options: DueOptions = {}): Promise<DailyWorkflow[]> {
    return listDaily(this.#session, options);
  }

  /** Runs, one by one, the `daily` workflows that are not running or stopped, and have not run on today's UTC date. */
  runDue(options: DueOptions & BatchOptions = {}): Promise<Batch> {
    return runDue(this.#session, options);
  }

  /** Where a run stands, open or closed. If no worker answers within 2 s, only its `inbox` is known. */
  progress(runId: string): Promise<RunProgress> {
    return readProgress(this.#session, runId);
  }

  /** A run's log from its first entry, as far as workers on this machine wrote it. */
  logs(runId: string, options: LogOptions = {}): AsyncIterable<LogEntry> {
    return readLog(this.#session, runId, options);
  }

  /** Sends a signal to a run's `wait` steps. Refused if the run has ended. */
  signal(runId: string, name: string, payload?: Value): Promise<void> {
    return signalRun(this.#session, runId, name, payload);
  }

  /** Asks one run to end at its next checkpoint, without waiting for that. Refused if it has ended. */
  stopRun(runId: string, options: StopOptions = {}): Promise<void> {
    return stopRun(this.#session, runId, options);
  }

  /** Stops the workflow's open runs, whose ids are `stopping`, and refuses new ones until `reset`. */
  stop(workflow: string, options: StopOptions = {}): Promise<{ id: string; stopping: string[] }> {
    return stopWorkflow(this.#session, workflow, options);
  }

  /** Lets a stopped workflow run again. Refused if it is not stopped. */
  reset(workflow: string): Promise<{ id: string }> {
    return resetWorkflow(this.#session, workflow);
  }

  /** Every workflow, hidden and broken ones too, and those whose file is gone while they still need attention. */
  async list(): Promise<WorkflowStatus[]> {
    return listStatuses(this.#session);
  }

  status(workflow: string): Promise<WorkflowStatus> {
    return statusOf(this.#session, workflow);
  }

  /** The last 30 runs, oldest first. */
  history(workflow: string): Promise<RunRecord[]> {
    return readHistory(this.#session, workflow);
  }

  /** Compact Markdown for an agent's context, with what needs attention first. Its wording may change. */
  async summary(): Promise<string> {
    const summary = writeSummary(...(await Promise.all([this.list(), this.schedules.list()])));
    const standby = await this.standby();
    return standby ? `${standby}\n\n${summary}` : summary;
  }

  /** Why nothing runs and what to do, if the project is on standby, as a copy is. Starts nothing. */
  standby(): Promise<string | undefined> {
    return this.#session.standby();
  }

  /** Whether a name that a user typed is a workflow or a run. If both, it is the workflow. */
  identify(name: string): Promise<Identified> {
    return identify(this.#session, name);
  }

  /** What runs are waiting for a person to settle, oldest first. */
  inbox(): Promise<InboxItem[]> {
    return listInbox(this.#session);
  }

  /** Approves an item, or its id, with `text` in place of its own if given. Refused unless it still waits. */
  approve(item: InboxItem | string, { text }: { text?: string } = {}): Promise<InboxItem> {
    return settleItem(this.#session, item, { kind: 'approve', text });
  }

  /** Refused unless the item still waits. */
  reject(item: InboxItem | string): Promise<InboxItem> {
    return settleItem(this.#session, item, { kind: 'reject' });
  }

  /** Answers an `ask`. A value or `files` that do not fit are a usage error, and the item goes on waiting. */
  answer(item: InboxItem | string, value: Value, { files }: { files?: AnswerFile[] } = {}): Promise<InboxItem> {
    return settleItem(this.#session, item, { kind: 'answer', value }, files);
  }

  /** Gives a waiting run the variables of its shell again. Refused unless `env` has the same values. */
  supply(item: InboxItem | string, { env = process.env }: Pick<StartOptions, 'env'> = {}): Promise<InboxItem> {
    return supply(this.#session, item, env);
  }

  /** Opens the platform's login page, waits until a person has logged in, and resumes the runs that wait for it. */
  login(platform: string, options: LoginOptions = {}): Promise<LoginResult> {
    return logIn(this.#session, platform, options);
  }

  /** Reads and checks one definition. Needs no server. */
  async definition(workflow: string): Promise<DefinitionDetails> {
    return definitionDetails(this.#session.project, workflow);
  }

  /** A workflow's steps and the ways between them, read from its plan. Needs no server. */
  async graph(workflow: string): Promise<Graph> {
    return definitionGraph(this.#session.project, workflow);
  }

  /** Checks the named definitions, or all. Needs no server, and reports problems instead of throwing them. */
  async validate(workflows: string[] = []): Promise<DefinitionInfo[]> {
    return validateDefinitions(this.#session.project, workflows);
  }

  /** Writes a starter to `definitions/`. Refused if the id or the file exists. */
  async create(id: string, options: { format?: 'yaml' | 'json' } = {}): Promise<{ id: string; file: string }> {
    return createDefinition(this.#session.project, id, options.format ?? 'yaml');
  }

  /** Removes the definition's file, and keeps its history and keys. Refused while one of its runs is open. */
  delete(workflow: string): Promise<{ id: string; file: string }> {
    return deleteDefinition(this.#session, workflow);
  }

  /** Checks a LocoAgent project's dedup files and run history, then adds what is new. It can be repeated. */
  importLocoAgent(folder: string, options: ImportOptions = {}): Promise<ProjectImport> {
    return importProject(this.#session, folder, options);
  }

  /** Closes the connection and ends any waiting. Runs go on. */
  close(): Promise<void> {
    return this.#session.close();
  }
}
