import type { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Build } from '../../project/folder/build.ts';
import { fullDisk } from '../../project/folder/disk-space.ts';
import { logFile, type Project } from '../../project/folder/project.ts';
import { noteClosing, standbyOf } from '../../project/folder/state-identity.ts';
import type { Variables } from '../../project/folder/variable-kinds.ts';
import {
  type EmbeddedAddress,
  type Method,
  nameSteps,
  type PracticeAddresses,
  type RequestOf,
  type ResultOf,
  type ServerSettings,
  type SupervisorStatus,
  type UpRequest,
} from '../../project/supervisor/messages.ts';
import { sealOf, writeSeal } from '../../project/supervisor/seal.ts';
import { forgetServer } from '../../project/supervisor/server-memory.ts';
import { readLine } from '../../project/supervisor/socket.ts';
import { messageOf } from '../../protocol/errors.ts';
import { appendLog } from './bounded-log.ts';
import { type Command, startChild } from './child.ts';
import { EmbeddedServer } from './embedded-server.ts';
import { KeptProcess, tellingLine } from './kept-process.ts';
import { LaunchStore, ShellValues } from './launch-store.ts';
import { PracticeProcesses } from './practice-processes.ts';
import { Workers } from './workers.ts';

type Handlers = { [M in Method]: (request: RequestOf<M>, socket: Socket) => ResultOf<M> | Promise<ResultOf<M>> };

const TICK_MS = 1000;
/** How long a supervisor waits for its first request. The command that started it may have died. */
const UNUSED_IDLE_MS = 60_000;
/** How long a worker that is told to end may stay silent. */
const WORKER_GRACE_MS = 15_000;
const LOOK_PATIENCE_MS = 20_000;
const IDLE_CHECK_TIMEOUT_MS = 60_000;

/** Keeps a project's worker and embedded server alive, and answers on the private socket. */
export class Supervisor {
  readonly #launches = new LaunchStore();
  readonly #shellValues = new ShellValues();
  /** The environment of the first `pawl up`, which runs that no shell started, such as a schedule's, may use. */
  #lent: Variables | undefined;
  #server: { spec: EmbeddedServer; process: KeptProcess } | undefined;
  #workers: Workers | undefined;
  /** Whether the current worker was started to serve the ledger alone. */
  #workerStandsBy = false;
  #practice: PracticeProcesses | undefined;
  /** The latest `up` request, with `stay` set if any earlier one had it. */
  #wanted: UpRequest | undefined;
  readonly #holders = new Set<() => void>();
  #connections = 0;
  #lastUsed = Date.now();
  #checkingIdle = false;
  #stopping: Promise<void> | undefined;
  #isInHaste = false;

  readonly #handlers: Handlers = {
    status: () => this.#status(),
    up: (request) => (this.#stopping ? this.#upWhileStopping(request) : this.#up(request)),
    server: () => this.#readyServer(),
    down: async ({ now }) => {
      const status = this.#status();
      for (const tell of this.#holders) tell();
      this.#isInHaste ||= now === true;
      if (now) this.#workers?.cut();
      await this.#stop('told to');
      // More clients may have connected while the steps were finishing.
      for (const tell of this.#holders) tell();
      return status;
    },
    finishing: ({ pid, steps, isGuest }) => {
      if (!isGuest) this.#workers?.noteFinishing(pid, steps);
      else if (!this.#isInHaste) this.#workers?.noteGuest(pid, steps);
      return {};
    },
    outlast: async ({ pid }) => {
      await this.#workers?.outlast(pid);
      return {};
    },
    hold: (_request, socket) =>
      new Promise((resolve) => {
        const tell = () => resolve({});
        this.#holders.add(tell);
        socket.on('close', () => this.#holders.delete(tell));
      }),
    putLaunch: async ({ runId, launch }) => {
      writeSeal(this.#project, runId, await sealOf(launch.env));
      this.#shellValues.add(launch.env);
      this.#launches.put(runId, launch);
      return {};
    },
    getLaunch: ({ runId, names = [] }) => {
      const launch = this.#launches.get(runId);
      return launch ? { launch } : { lent: this.#lent, candidates: this.#shellValues.of(names) };
    },
    addShell: ({ env }) => {
      this.#shellValues.add(env);
      return {};
    },
    practice: ({ chrome }) => this.#readyPractice(chrome),
  };
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
  }

  start(ownsSocket: () => boolean): void {
    this.#log(`The supervisor started, pid ${process.pid}`);
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => this.#exit(signal));
    setInterval(() => {
      // The state folder was moved or deleted, so no client can reach this process. Its children die with it.
      if (!ownsSocket()) process.exit(0);
      void this.#exitIfIdle();
    }, TICK_MS);
  }

  async serve(socket: Socket): Promise<void> {
    this.#connections++;
    socket.on('error', () => {});
    socket.on('close', () => {
      this.#connections--;
      this.#lastUsed = Date.now();
    });
    const line = await readLine(socket);
    if (line === undefined) return;
    try {
      const { method, request }: { method: Method; request: never } = JSON.parse(line);
      if (!Object.hasOwn(this.#handlers, method)) throw new Error('The supervisor is too old. Run `pawl down` first.');
      const reply = `${JSON.stringify({ result: await this.#handlers[method](request, socket) })}\n`;
      if (method === 'down') socket.end(reply, () => process.exit(0));
      else socket.end(reply);
    } catch (error) {
      socket.end(`${JSON.stringify({ error: messageOf(error) })}\n`);
    }
  }

  #status(): SupervisorStatus {
    const server = this.#server;
    const worker = this.#workers?.current;
    return {
      supervisorPid: process.pid,
      external: this.#wanted?.external,
      ...server?.spec.location,
      serverPid: server?.process.pid,
      workerPid: worker?.pid,
      problem: server?.process.problem ?? worker?.problem,
      finishing: this.#workers?.finishing,
    };
  }

  /** Answers `up` during a shutdown, if steps are delaying it. Else the client sees this process end, and starts anew. */
  async #upWhileStopping({ onlyLooks }: UpRequest): Promise<SupervisorStatus> {
    while (!this.#workers?.finishing.length) await sleep(100);
    if (onlyLooks) return this.#status();
    const steps = nameSteps(this.#workers.finishing);
    throw new Error(`pawl is going down, and waits for ${steps}. Try again after that, or use \`pawl down --now\`.`);
  }

  async #up(request: UpRequest): Promise<SupervisorStatus> {
    const before = this.#wanted;
    if (before && before.external !== request.external) {
      const name = ({ external }: UpRequest) => external ?? 'the embedded server';
      throw new Error(
        `This project's worker serves ${name(before)}, but this command is set to use ${name(request)}. Run \`pawl down\` to switch.`,
      );
    }
    if (before && before.valuesPlace !== request.valuesPlace) {
      throw new Error(
        `This project's worker keeps large values in ${before.valuesPlace}, but this command is set to use ${request.valuesPlace}. Give both the same PAWL_VALUES_DIR or PAWL_VALUES_BUCKET, or run \`pawl down\` to switch.`,
      );
    }
    const full = request.external ? undefined : fullDisk(this.#project);
    if (full) throw new Error(`pawl cannot record anything: ${full}`);

    this.#noteShell(request);
    const build = request.onlyLooks && before ? before.build : request.build;
    this.#wanted = { ...request, build, stay: request.stay || before?.stay === true };
    // Without this, an external server on the embedded one's old port would be taken for it whenever it is down.
    if (request.external) forgetServer(this.#project);
    if (request.server) {
      if (this.#server) this.#server.spec.settings = request.server;
      else this.#keepServer(request.server);
    }
    if (before && before.build.id !== build.id) {
      this.#log('The build has changed');
      this.#practice?.replaceSites();
      this.#workers?.replace();
    } else if (before && before.build.plugins !== build.plugins) {
      this.#log('A plugin has changed');
      this.#workers?.replace();
    } else if (this.#isOnStandby() !== this.#workerStandsBy) {
      this.#workers?.replace();
    }
    // The worker loads while the server starts, and then asks us for it.
    this.#workers ??= this.#keepWorkers(build);
    const worker = this.#workers.current;
    if (request.onlyLooks) {
      await this.#server?.process.whenReady();
      // Only a worker can tell what an open run is doing, so one that is starting is worth a short wait.
      if (!worker.problem) await Promise.race([worker.whenReady().catch(() => {}), sleep(LOOK_PATIENCE_MS)]);
      return this.#status();
    }
    do {
      await this.#server?.process.whenReady();
      await Promise.all([worker.whenReady(), this.#server?.process.whenReady()]);
    } while (this.#server && this.#server.process.pid === undefined);
    return this.#status();
  }

  #noteShell({ env, stay, onlyLooks }: UpRequest): void {
    if (!env) return;
    this.#shellValues.add(env);
    if (stay) this.#lent ??= env;
    // A run is likely to follow, and its digests can be made while the server starts.
    if (!onlyLooks) sealOf(env).catch(() => {});
  }

  async #readyServer(): Promise<EmbeddedAddress> {
    if (!this.#server) throw new Error('The embedded Temporal server is not running. Start it with `pawl up`.');
    await this.#server.process.whenReady();
    return this.#server.spec.location;
  }

  #readyPractice(chrome?: string): Promise<PracticeAddresses> {
    const first = this.#wanted?.build;
    if (!first || this.#stopping) throw new Error('pawl is not up. Start it with `pawl up`.');
    this.#practice ??= new PracticeProcesses(
      this.#project,
      () => this.#wanted?.build ?? first,
      (line) => this.#log(line),
    );
    return this.#practice.ready(chrome);
  }

  #keepServer(settings: ServerSettings): void {
    const spec = new EmbeddedServer(this.#project, settings, {
      onMove: (from, to) => this.#moved(from, to),
      onOpen: () => {
        if (this.#isOnStandby() && !this.#workerStandsBy) this.#workers?.cut();
      },
    });
    this.#server = { spec, process: new KeptProcess(spec, (line) => this.#log(line)) };
  }

  #keepWorkers(first: Build): Workers {
    return new Workers(
      {
        name: 'The worker',
        logFile: logFile(this.#project, 'worker'),
        graceMs: WORKER_GRACE_MS,
        command: async () => {
          const problem = this.#server?.process.problem;
          if (problem) throw new Error(problem);
          this.#workerStandsBy = this.#isOnStandby();
          return this.#script(this.#wanted?.build ?? first, 'main.js', ...(this.#workerStandsBy ? ['standby'] : []));
        },
        readyLine: /^The worker is ready/m,
        explain: (output) => fullDisk(this.#project) ?? `${tellingLine(output).replace(/\.$/, '')}.`,
      },
      (line) => this.#log(line),
    );
  }

  #isOnStandby(): boolean {
    return !this.#wanted?.external && standbyOf(this.#project) !== undefined;
  }

  #script(build: Build, name: string, ...args: string[]): Command {
    const { root, stateDir } = this.#project;
    const argv = [process.execPath, join(build.folder, 'worker', name), root, stateDir, ...args];
    return { argv, cwd: root, env: process.env };
  }

  #moved(from: number, to: number): void {
    this.#log(`The server moves from port ${from} to ${to}`);
    // The worker is ended at once, as it must not poll whatever now holds the old port.
    this.#workers?.cut();
  }

  async #exitIfIdle(): Promise<void> {
    const lastUsed = this.#lastUsed;
    const wanted = this.#wanted;
    const isUnused = () => this.#connections === 0 && !this.#wanted?.stay;
    if (!isUnused() || this.#checkingIdle || Date.now() - lastUsed < (wanted?.idleMs ?? UNUSED_IDLE_MS)) return;
    this.#checkingIdle = true;
    const hasWork =
      wanted !== undefined &&
      !this.#status().problem &&
      !this.#workerStandsBy &&
      (await this.#hasWork(wanted.build, lastUsed));
    this.#checkingIdle = false;
    if (hasWork) {
      this.#log(
        'The supervisor stays: there is a schedule, an event to listen for, a daemon, or a run that is open or has just ended',
      );
      this.#lastUsed = Date.now();
    } else if (isUnused() && this.#wanted === wanted) {
      // No command came during the check, which would have missed the run that it started.
      this.#exit('idle');
    }
  }

  /** Whether the project has work; true in doubt. A child process asks, to keep Temporal's client out of this one. */
  async #hasWork(build: Build, since: number): Promise<boolean> {
    let output = '';
    const check = startChild(this.#script(build, 'idle-check.js', new Date(since).toISOString()), (text) => {
      output += text;
    });
    const timer = setTimeout(() => check.kill('SIGKILL'), IDLE_CHECK_TIMEOUT_MS);
    const { code } = await check.ended;
    clearTimeout(timer);
    if (code !== 0) this.#log(`Could not tell whether there is work: ${output.trim()}`);
    return !/^idle$/m.test(output);
  }

  #stop(reason: string): Promise<void> {
    this.#stopping ??= (async () => {
      this.#log(`The supervisor stops: ${reason}`);
      await this.#workers?.stop();
      await Promise.all([this.#server?.process.stop(), this.#practice?.stop()]);
      try {
        if (this.#server) noteClosing(this.#project);
      } catch (error) {
        this.#log(`Could not note that the database is closed: ${messageOf(error)}`);
      }
    })();
    return this.#stopping;
  }

  #exit(reason: string): void {
    if (!this.#stopping) void this.#stop(reason).then(() => process.exit(0));
  }

  #log(line: string): void {
    appendLog(logFile(this.#project, 'supervisor'), `${new Date().toISOString()} ${line}\n`);
  }
}
