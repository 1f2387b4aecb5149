import { projectAt } from '../project/folder/project.ts';
import type { Graph } from '../protocol/graph.ts';
import type { AnswerFile } from '../protocol/question-files.ts';
import type { InboxItem, LogEntry, RunProgress, RunRecord } from '../protocol/run.ts';
import type { Value } from '../protocol/value.ts';
import { logIn } from './admin/browser/log-in.ts';
import { locateProject } from './admin/locate-project.ts';
import { inspect } from './browser/inspect/inspect.ts';
import type { Inspection, InspectOptions } from './browser/inspect/types.ts';
import { deleteDefinition, resetWorkflow, signalRun, stopRun, stopWorkflow } from './control.ts';
import { createDefinition } from './definitions/create-definition.ts';
import { definitionDetails, definitionGraph, validateDefinitions } from './definitions/definitions.ts';
import { lookAgain, readDoubt, settleDoubt } from './doubts/doubts.ts';
import type { EffectInDoubt, Look, Resolved } from './doubts/types.ts';
import { Flows } from './flows/flows.ts';
import { type Forecast, forecastDelete, forecastRetry, forecastStop } from './forecast.ts';
import { listInbox, settleItem, supply } from './inbox/inbox.ts';
import { carryOver } from './ledger/carry-over.ts';
import { forgetKey, redoItem, reopenItem } from './ledger/forget.ts';
import { importProject, type ProjectImport } from './ledger/import-locoagent.ts';
import { listLedger } from './ledger/ledger.ts';
import { exportLedger, type LedgerExport } from './ledger/ledger-file.ts';
import type { ForgottenKey, Redo, RedoOptions } from './ledger/types.ts';
import { identify } from './runs/find-run.ts';
import { type ItemsOptions, type ItemsPage, readItems } from './runs/items.ts';
import { type RetryOptions, retryRun, startRun } from './runs/start-run.ts';
import { readRunGraph, readSteps, type StepsOptions, type StepsPage } from './runs/steps.ts';
import { readLog, readProgress, waitForRun } from './runs/watch-run.ts';
import { Session } from './session.ts';
import { listStatuses, readHistory, statusOf } from './status.ts';
import { readSummary } from './summary.ts';
import { schedulesOf } from './triggers/declared.ts';
import type { Schedules } from './triggers/schedules/types.ts';
import { listDaily, orchestrate, runDue } from './triggers/starters/batch.ts';
import { startDaemon } from './triggers/starters/daemon.ts';
import type {
  Batch,
  BatchOptions,
  Daemon,
  DaemonOptions,
  DailyWorkflow,
  DueOptions,
} from './triggers/starters/types.ts';
import { TRIGGERS } from './triggers/triggers.ts';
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
  RunWaitOptions,
  StartedRun,
  StartOptions,
  StopOptions,
  WaitOptions,
  WorkflowStatus,
} from './types.ts';

/** What has been done already, project-wide. A `key` is given as `LedgerEntry.key` shows it. */
export interface Ledger {
  /**
   * Lists every key that is not free, by store and key.
   * @example const posted = await pawl.ledger.list('posts');
   */
  list(store?: string): Promise<LedgerEntry[]>;
  /**
   * Forgets the keys of this name, and returns them with what still holds them back. Refused while a run holds one.
   * @example await pawl.ledger.forget('posts', '2401.00001');
   */
  forget(store: string, key: string): Promise<ForgottenKey[]>;
  /**
   * Lets the item that has this key be done again, whichever other keys hold it back, and says what that comes to.
   * @example const { outlook } = await pawl.ledger.redo('posts', '2401.00001', { dryRun: true });
   */
  redo(store: string, key: string, options?: RedoOptions): Promise<Redo>;
  /**
   * Lets a run go through a finished item again, to reach an item inside it. No key of its steps is forgotten.
   * @example await pawl.ledger.reopen('feeds', 'news');
   */
  reopen(store: string, key: string): Promise<LedgerEntry & { outlook: string[] }>;
  /**
   * Settles an unknown effect, named by its key or by the key of the `dedup` item that has only this one.
   * @example await pawl.ledger.resolve('posts', '2401.00001', { done: true, receipt: { id: 17 } });
   */
  resolve(store: string, key: string, resolution: Resolution): Promise<Resolved>;
  /**
   * Tells what an unknown effect sent, where to look for it, and what each answer leads to.
   * @example const { sent, lookAt, ifDone } = await pawl.ledger.doubt('posts', '2401.00001');
   */
  doubt(store: string, key: string): Promise<EffectInDoubt>;
  /**
   * Runs the proof or check of an unknown effect once more, and settles it if that finds it. It sends nothing.
   * @example const { found } = await pawl.ledger.lookAgain('posts', '2401.00001');
   */
  lookAgain(store: string, key: string, options?: Pick<StartOptions, 'env'>): Promise<Look>;
  /**
   * Returns a JSON document for `import`. An effect that is under way is exported as unknown.
   * @example writeFileSync('ledger.json', JSON.stringify(await pawl.ledger.export()));
   */
  export(store?: string): Promise<LedgerExport>;
  /**
   * Checks the whole document, then adds the keys that the ledger does not have.
   * @example await pawl.ledger.import(JSON.parse(readFileSync('ledger.json', 'utf8')));
   */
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
    this.schedules = schedulesOf(session, TRIGGERS);
    this.ledger = {
      list: (store) => listLedger(session, store),
      forget: (store, key) => forgetKey(session, store, key),
      redo: (store, key, options) => redoItem(session, store, key, options),
      reopen: (store, key) => reopenItem(session, store, key),
      resolve: (store, key, resolution) => settleDoubt(session, store, key, resolution),
      doubt: (store, key) => readDoubt(session, store, key),
      lookAgain: (store, key, options = {}) => lookAgain(session, store, key, options),
      export: (store) => exportLedger(session, store),
      import: (document, options) => carryOver(session, document, options),
    };
  }

  /**
   * Starts a run, and resolves once it is admitted. Refused if the workflow is stopped or at its `concurrency`.
   * @example const { runId } = await pawl.start('invoice', { input: { order: 1042 }, key: 'order-1042' });
   */
  start(workflow: string, options: StartOptions = {}): Promise<StartedRun> {
    return startRun(this.#session, workflow, options);
  }

  /**
   * Waits for the run's record, however the run ends. The wait outlasts restarts of the server and the worker.
   * @example const { status } = await pawl.wait(runId, { signal: AbortSignal.timeout(60_000) });
   */
  wait(runId: string, options: RunWaitOptions = {}): Promise<RunRecord> {
    return waitForRun(this.#session, runId, options);
  }

  /**
   * Starts a run and waits for its record.
   * @example const { status, output } = await pawl.run('hello', { config: { name: 'Ada' } });
   */
  async run(workflow: string, options: StartOptions & WaitOptions = {}): Promise<RunRecord> {
    options.signal?.throwIfAborted();
    return this.wait((await this.start(workflow, options)).runId, options);
  }

  /**
   * Starts a new run of the definition as it is now, with the closed run's config and input. It reuses the value of
   * each step that finished with the same input, and repeats no `once` effect.
   * @example const retried = await pawl.retry(runId, { from: 'summarise' });
   */
  retry(runId: string, options: RetryOptions = {}): Promise<StartedRun> {
    return retryRun(this.#session, runId, options);
  }

  /**
   * Tells what `retry` would do, or why it would be refused. It changes nothing.
   * @example const { outlook, refusal } = await pawl.forecastRetry(runId);
   */
  forecastRetry(runId: string, { from }: Pick<RetryOptions, 'from'> = {}): Promise<Forecast> {
    return forecastRetry(this.#session, runId, from);
  }

  /**
   * Tells what `stop` would do to a workflow, or `stopRun` to a run. It changes nothing.
   * @example const { outlook } = await pawl.forecastStop('watch-value', { now: true });
   */
  forecastStop(workflowOrRunId: string, { now }: StopOptions = {}): Promise<Forecast> {
    return forecastStop(this.#session, workflowOrRunId, now);
  }

  /**
   * Tells what `delete` would do, or why it would be refused. It changes nothing.
   * @example const { refusal } = await pawl.forecastDelete('daily-digest');
   */
  forecastDelete(workflow: string): Promise<Forecast> {
    return forecastDelete(this.#session, workflow);
  }

  /**
   * Reads what became of the items of a run's loops, as far as workers on this machine noted it. The run may be open.
   * @example const { items } = await pawl.items(runId, { status: 'failed' });
   */
  items(runId: string, options: ItemsOptions = {}): Promise<ItemsPage> {
    return readItems(this.#session, runId, options);
  }

  /**
   * Reads a page of a run's visits to steps, as far as workers on this machine noted them. The run may be open.
   * @example const { visits } = await pawl.steps(runId, { state: 'failed' });
   */
  steps(runId: string, options: StepsOptions = {}): Promise<StepsPage> {
    return readSteps(this.#session, runId, options);
  }

  /**
   * Like `graph`, but of the plan that this run follows. It is empty until a worker on this machine begins the run.
   * @example const { nodes, edges } = await pawl.runGraph(runId);
   */
  runGraph(runId: string): Promise<Graph> {
    return readRunGraph(this.#session, runId);
  }

  /**
   * Runs the workflow now, and again after each interval, until it is stopped. A workflow has one daemon at most.
   * @example const daemon = await pawl.daemon('watch-value', { intervalMs: 15 * 60_000 });
   */
  daemon(workflow: string, options: DaemonOptions = {}): Promise<Daemon> {
    return startDaemon(this.#session, workflow, options);
  }

  /**
   * Runs the workflows in order on each platform, and the platforms side by side. Those with none share one queue.
   * @example const batch = await pawl.orchestrate(['hf-papers-to-x', 'linkedin-search-reply']);
   */
  orchestrate(workflows: string[], options: BatchOptions = {}): Promise<Batch> {
    return orchestrate(this.#session, workflows, options);
  }

  /**
   * Lists the workflows whose `schedule` is "daily", and tells which of them `runDue` would skip.
   * @example const due = (await pawl.daily()).filter(({ skipped }) => !skipped);
   */
  async daily(options: DueOptions = {}): Promise<DailyWorkflow[]> {
    return listDaily(this.#session, options);
  }

  /**
   * Runs, one by one, the `daily` workflows that are not running or stopped, and have not run on today's UTC date.
   * @example const batch = await pawl.runDue({ platform: 'x' });
   */
  runDue(options: DueOptions & BatchOptions = {}): Promise<Batch> {
    return runDue(this.#session, options);
  }

  /**
   * Tells where a run stands, open or closed. If no worker answers within 2 s, only its `inbox` is known.
   * @example const { stepsCompleted, stepsTotal, inbox } = await pawl.progress(runId);
   */
  progress(runId: string): Promise<RunProgress> {
    return readProgress(this.#session, runId);
  }

  /**
   * Reads a run's log from its first entry, as far as workers on this machine wrote it.
   * @example for await (const { text } of pawl.logs(runId, { follow: true })) console.log(text);
   */
  logs(runId: string, options: LogOptions = {}): AsyncIterable<LogEntry> {
    return readLog(this.#session, runId, options);
  }

  /**
   * Sends a signal to a run's `wait` steps. Refused if the run has ended.
   * @example await pawl.signal(runId, 'paid', { amount: 20 });
   */
  signal(runId: string, name: string, payload?: Value): Promise<void> {
    return signalRun(this.#session, runId, name, payload);
  }

  /**
   * Asks one run to end at its next checkpoint, without waiting for that. Refused if it has ended.
   * @example await pawl.stopRun(runId);
   */
  stopRun(runId: string, options: StopOptions = {}): Promise<void> {
    return stopRun(this.#session, runId, options);
  }

  /**
   * Stops the workflow's open runs, whose ids are `stopping`, and refuses new ones until `reset`.
   * @example const { stopping } = await pawl.stop('watch-value');
   */
  stop(workflow: string, options: StopOptions = {}): Promise<{ id: string; stopping: string[] }> {
    return stopWorkflow(this.#session, workflow, options);
  }

  /**
   * Lets a stopped workflow run again. Refused if it is not stopped.
   * @example await pawl.reset('watch-value');
   */
  reset(workflow: string): Promise<{ id: string }> {
    return resetWorkflow(this.#session, workflow);
  }

  /**
   * Lists every workflow, hidden and broken ones too, and those whose file is gone while they need attention.
   * @example const broken = (await pawl.list()).filter((workflow) => workflow.broken);
   */
  async list(): Promise<WorkflowStatus[]> {
    return listStatuses(this.#session);
  }

  /**
   * Tells what one workflow is doing, how it last went and when it runs next.
   * @example const { state, running, nextRunAt } = await pawl.status('watch-value');
   */
  status(workflow: string): Promise<WorkflowStatus> {
    return statusOf(this.#session, workflow);
  }

  /**
   * Returns the records of the workflow's last 30 runs, oldest first.
   * @example const latest = (await pawl.history('hello')).at(-1);
   */
  history(workflow: string): Promise<RunRecord[]> {
    return readHistory(this.#session, workflow);
  }

  /**
   * Writes compact Markdown for an agent's context, with what needs attention first. Its wording may change.
   * @example console.log(await pawl.summary());
   */
  summary(): Promise<string> {
    return readSummary(this.#session);
  }

  /**
   * If the project is on standby, as a copy is, tells why nothing runs and what to do. This starts nothing.
   * @example console.log((await pawl.standby()) ?? 'This project may act.');
   */
  standby(): Promise<string | undefined> {
    return this.#session.standby();
  }

  /**
   * Tells whether a name that a user typed is a workflow or a run. If it is both, the workflow is meant.
   * @example const isRun = (await pawl.identify('hello/order-1042')).kind === 'run';
   */
  identify(name: string): Promise<Identified> {
    return identify(this.#session, name);
  }

  /**
   * Lists what runs are waiting for a person to settle, oldest first.
   * @example const drafts = (await pawl.inbox()).filter(({ kind }) => kind === 'approve');
   */
  inbox(): Promise<InboxItem[]> {
    return listInbox(this.#session);
  }

  /**
   * Approves an item, or its id, with `text` in place of its own if given. Refused unless it still waits.
   * @example await pawl.approve(item, { text: item.text.trim() });
   */
  approve(item: InboxItem | string, { text }: { text?: string } = {}): Promise<InboxItem> {
    return settleItem(this.#session, item, { kind: 'approve', text });
  }

  /**
   * Rejects a draft or a question. Refused unless the item still waits.
   * @example await pawl.reject(item);
   */
  reject(item: InboxItem | string): Promise<InboxItem> {
    return settleItem(this.#session, item, { kind: 'reject' });
  }

  /**
   * Answers an `ask`. A value or `files` that do not fit are a usage error, and the item goes on waiting.
   * @example await pawl.answer(item, 'Signed.', { files: [{ path: 'contract.pdf' }] });
   */
  answer(item: InboxItem | string, value: Value, { files }: { files?: AnswerFile[] } = {}): Promise<InboxItem> {
    return settleItem(this.#session, item, { kind: 'answer', value }, files);
  }

  /**
   * Gives a waiting run the variables of its shell again. Refused unless `env` has the same values.
   * @example await pawl.supply(item);
   */
  supply(item: InboxItem | string, { env = process.env }: Pick<StartOptions, 'env'> = {}): Promise<InboxItem> {
    return supply(this.#session, item, env);
  }

  /**
   * Opens the platform's login page, waits until a person has logged in, and resumes the runs that wait for it.
   * @example await pawl.login('x', { onPage: ({ url }) => console.log('Log in at', url) });
   */
  login(platform: string, options: LoginOptions = {}): Promise<LoginResult> {
    return logIn(this.#session, platform, options);
  }

  /**
   * Opens a page in a target's Chrome, and gives its controls and lists as targets and `extract` actions.
   * @example const { controls, lists } = await pawl.inspect('https://example.com/news', { platform: 'web' });
   */
  inspect(url: string, options: InspectOptions = {}): Promise<Inspection> {
    return inspect(this.#session, url, options);
  }

  /**
   * Reads and checks one definition. Needs no server.
   * @example const { file, config, problems } = await pawl.definition('hello');
   */
  async definition(workflow: string): Promise<DefinitionDetails> {
    return definitionDetails(this.#session.project, workflow);
  }

  /**
   * Returns a workflow's steps and the ways between them, read from its plan. Needs no server.
   * @example const { nodes, edges } = await pawl.graph('hello');
   */
  async graph(workflow: string): Promise<Graph> {
    return definitionGraph(this.#session.project, workflow);
  }

  /**
   * Checks the named definitions, or all. Needs no server, and reports problems instead of throwing them.
   * @example const problems = (await pawl.validate()).flatMap((definition) => definition.problems);
   */
  async validate(workflows: string[] = []): Promise<DefinitionInfo[]> {
    return validateDefinitions(this.#session.project, workflows);
  }

  /**
   * Writes a small definition to begin from, in `definitions/`. Refused if the id or the file exists.
   * @example const { file } = await pawl.create('daily-digest');
   */
  async create(id: string, options: { format?: 'yaml' | 'json' } = {}): Promise<{ id: string; file: string }> {
    return createDefinition(this.#session.project, id, options.format ?? 'yaml');
  }

  /**
   * Removes the definition's file, and keeps its history and keys. Refused while one of its runs is open.
   * @example await pawl.delete('daily-digest');
   */
  delete(workflow: string): Promise<{ id: string; file: string }> {
    return deleteDefinition(this.#session, workflow);
  }

  /**
   * Checks a LocoAgent project's dedup files and run history, then adds what is new. It can be repeated.
   * @example const { stores, workflows } = await pawl.importLocoAgent('../my-locoagent');
   */
  importLocoAgent(folder: string, options: ImportOptions = {}): Promise<ProjectImport> {
    return importProject(this.#session, folder, options);
  }

  /**
   * Closes the connection and ends any waiting. Runs go on.
   * @example await pawl.run('hello').finally(() => pawl.close());
   */
  close(): Promise<void> {
    return this.#session.close();
  }
}
