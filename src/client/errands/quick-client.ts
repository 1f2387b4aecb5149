import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { currentBuild } from '../../project/folder/build.ts';
import { type Project, shellOf } from '../../project/folder/project.ts';
import { runLogFile } from '../../project/folder/run-files.ts';
import { dialSocket, ERRAND_SOCKET, hold, readLine } from '../../project/supervisor/socket.ts';
import { orUndefined } from '../../protocol/errors.ts';
import { runStamp } from '../../protocol/names.ts';
import type { LogEntry, RunRecord } from '../../protocol/run.ts';
import type { Pawl } from '../pawl.ts';
import { tailLog } from '../runs/tail-log.ts';
import { keptThroughDown } from '../runs/taken-down.ts';
import type { LogOptions, StartedRun, StartOptions, StopOptions } from '../types.ts';
import type { Errands } from './errands.ts';
import type { ErrandRequest } from './run-errand.ts';
import { zoneHint } from './zone-hint.ts';

/** A worker that takes longer is busy or stuck, or the run is a long one. The time to load the client is then no loss. */
const PATIENCE_MS = 3000;

const afterSocketsAreRead = () => nextTurn().then(() => nextTurn());

type ResultOf<Name extends keyof Errands> = Awaited<ReturnType<Errands[Name]>>;

/**
 * The client's most common calls, without the time that it takes to load. The supervisor's worker has that code in
 * memory, and makes them as errands. If it does not, for whatever reason, the call is made here, and so is every later
 * one. So errors come only from the whole client.
 */
export class QuickClient {
  readonly #project: Project;
  #whole?: Promise<Pawl>;
  /** The end of the run that a worker has started for us. */
  #started?: { runId: string; record?: Promise<RunRecord> };
  /** Set once `pawl down` has come during the wait for that run. */
  #takenDown?: Error;

  constructor(project: Project) {
    this.#project = project;
  }

  whole(): Promise<Pawl> {
    const { root: project, stateDir, flowDir } = this.#project;
    this.#whole ??= import('../index.ts').then(({ Pawl }) => new Pawl({ project, stateDir, flowDir }));
    return this.#whole;
  }

  summary = () => this.#call('summary', [], (pawl) => pawl.summary());
  list = () => this.#call('list', [], (pawl) => pawl.list());
  status = (workflow: string) => this.#call('status', [workflow], (pawl) => pawl.status(workflow));
  history = (workflow: string) => this.#call('history', [workflow], (pawl) => pawl.history(workflow));
  definition = (workflow: string) => this.#call('definition', [workflow], (pawl) => pawl.definition(workflow));
  progress = (runId: string) => this.#call('progress', [runId], (pawl) => pawl.progress(runId));

  stopRun = (runId: string, options: StopOptions = {}) =>
    this.#call('stopRun', [runId, options], (pawl) => pawl.stopRun(runId, options));

  flowToRun = (workflow: string) =>
    this.#call('flowToRun', [workflow], async () =>
      (await import('../flows/flow-files.ts')).flowToRun(this.#project, workflow),
    );

  async start(workflow: string, given: StartOptions): Promise<StartedRun> {
    // The worker may die between starting the run and saying so. The stamp makes the second try join that run.
    const options = { ...given, stamp: runStamp(randomUUID()) };
    // A practice start sets up sites and a browser, and a start with a key must tell whether it was the first.
    const answer =
      options.practice || options.key !== undefined ? undefined : await this.#send('start', [workflow, options]);
    if (!answer) return (await this.whole()).start(workflow, options);
    const { started, warnings } = answer.result;
    for (const warning of warnings) options.onWarning?.(warning);
    this.#started = { runId: started.runId };
    return started;
  }

  /** Downloads a workflow that is named by a URL. */
  localName = async (workflow: string) =>
    URL.canParse(workflow)
      ? (await import('../definitions/definitions.ts')).localName(this.#project, workflow)
      : workflow;

  async wait(runId: string): Promise<RunRecord> {
    if (this.#started?.runId !== runId) return (await this.whole()).wait(runId);
    this.#started.record ??= this.#waitThroughWorker(runId);
    return this.#started.record;
  }

  async *logs(runId: string, options: Pick<LogOptions, 'follow'>): AsyncIterable<LogEntry> {
    if (this.#started?.runId !== runId || !options.follow) return yield* (await this.whole()).logs(runId, options);
    yield* tailLog(runLogFile(this.#project, runId), this.wait(runId));
  }

  approve: Pawl['approve'] = async (...args) => (await this.whole()).approve(...args);
  reject: Pawl['reject'] = async (...args) => (await this.whole()).reject(...args);
  answer: Pawl['answer'] = async (...args) => (await this.whole()).answer(...args);

  /** A worker on standby runs no errand. */
  standby = async () => (await this.#whole)?.standby();
  close = async () => (await this.#whole)?.close();

  async #waitThroughWorker(runId: string): Promise<RunRecord> {
    const held = await hold(this.#project, () => {
      this.#takenDown = keptThroughDown(runId);
    });
    return this.#call('wait', [runId], (pawl) => pawl.wait(runId, { patient: true })).finally(() => held?.destroy());
  }

  async #call<Name extends keyof Errands>(
    name: Name,
    args: Parameters<Errands[Name]>,
    here: (pawl: Pawl) => Promise<ResultOf<Name>>,
  ): Promise<ResultOf<Name>> {
    const answer = await this.#send(name, args);
    if (answer) return answer.result;
    const pawl = await this.whole();
    // That client would undo a `pawl down` which came while it loaded, and whose word may still lie unread.
    await afterSocketsAreRead();
    if (this.#takenDown) throw this.#takenDown;
    return here(pawl);
  }

  async #send<Name extends keyof Errands>(
    name: Name,
    args: Parameters<Errands[Name]>,
  ): Promise<{ result: ResultOf<Name> } | undefined> {
    const socket = this.#whole ? undefined : await dialSocket(this.#project, ERRAND_SOCKET).catch(() => undefined);
    if (!socket) return undefined;
    const project = { ...this.#project, shell: shellOf(this.#project) };
    const buildId = orUndefined(currentBuild)?.id ?? '';
    const request: ErrandRequest = { name, args, project, buildId, zone: zoneHint() };
    socket.setTimeout(PATIENCE_MS, () => socket.destroy()).write(`${JSON.stringify(request)}\n`);
    const line = await readLine(socket);
    socket.destroy();
    return line === undefined ? undefined : JSON.parse(line);
  }
}
