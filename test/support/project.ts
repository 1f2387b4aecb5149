import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { packageRoot } from '../../src/project/folder/build.ts';
import type { Project } from '../../src/project/folder/project.ts';
import { ask } from '../../src/project/supervisor/socket.ts';
import { findOnPath } from '../../src/project/system/find-program.ts';
import { embeddedServer } from '../../src/project/temporal/server-location.ts';
import type { Temporal } from '../../src/project/temporal/temporal.ts';
import { type CommandOptions, type CommandResult, type RunningCommand, startCommand } from './command.ts';
import { CommandHost, canBeHosted } from './command-host.ts';
import { eventually } from './eventually.ts';
import { signal, untilGone } from './processes.ts';

/** With node, all that is on a test project's PATH. So no test can reach a developer's agents or other tools. */
const SYSTEM_PROGRAMS = `awk basename bash cat chmod cp cut date dd df dirname echo env expr false find getconf git grep
  gzip head id kill ln ls mkdir mktemp mv nohup od perl pgrep printenv printf ps pwd python3 readlink realpath rm script sed seq
  setsid sh sleep sort stat tail tar tee test timeout touch tr true uname wc which xargs yes`.split(/\s+/);

export interface ProjectOptions {
  /** For every command. A run that has no shell, such as a schedule's, gets it only from `up`. */
  env?: Record<string, string | undefined>;
  /** The name of the project's folder. */
  folder?: string;
  /**
   * Gives every command a process of its own. With `once`, for tests of the command line itself, only the first use of
   * a command with certain flags gets one, which shows that it loads and ends by itself.
   */
  ownProcesses?: boolean | 'once';
}

export interface Up {
  address: string;
  namespace: string;
  temporalUi: string;
  serverPid: number;
  workerPid: number;
  supervisorPid: number;
}

/**
 * A project in a temporary folder, with its own HOME, PATH and server. Nothing starts until a command needs it.
 *
 *     const project = new TestProject();
 *     afterAll(() => project.close());
 */
export class TestProject implements Project {
  readonly root: string;
  readonly stateDir: string;
  readonly home: string;
  /** The one folder on its PATH. */
  readonly bin: string;
  readonly env: Record<string, string | undefined>;
  private readonly base: string;
  private readonly commands: RunningCommand[] = [];
  private readonly ownProcesses: ProjectOptions['ownProcesses'];
  private readonly formsRun = new Set<string>();
  /** By their environment, since a test may change `env`. */
  private readonly hosts = new Map<string, CommandHost>();
  private readonly connections = new Map<string, Promise<Temporal>>();

  constructor({ env, folder = 'my projét', ownProcesses = false }: ProjectOptions = {}) {
    this.ownProcesses = ownProcesses;
    this.base = realpathSync(mkdtempSync(join(process.env.PAWL_TEST_TMP ?? tmpdir(), 'p')));
    this.root = join(this.base, folder);
    this.stateDir = join(this.root, '.pawl');
    this.home = join(this.base, 'home');
    this.bin = join(this.base, 'bin');
    for (const path of [join(this.root, 'definitions'), this.home, this.bin]) mkdirSync(path, { recursive: true });
    symlinkSync(process.execPath, join(this.bin, 'node'));
    for (const name of SYSTEM_PROGRAMS) {
      const program = findOnPath(name, { PATH: '/usr/bin:/bin' });
      if (program) symlinkSync(program, join(this.bin, name));
    }
    this.env = {
      HOME: this.home,
      PATH: this.bin,
      NODE_OPTIONS: process.env.PAWL_TEST_NODE_OPTIONS,
      PAWL_PORT: '0',
      PAWL_TEMPORAL_BIN: process.env.PAWL_TEMPORAL_BIN,
      PAWL_TEMPORAL_DOWNLOAD: 'off',
      CHROME_BIN: process.env.CHROME_BIN,
      ...env,
    };
  }

  path(file: string): string {
    return resolve(this.root, file);
  }

  /** Anything but text or bytes is written as JSON. A file that starts with `#!` is made executable. */
  write(file: string, content: unknown): string {
    const data = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2);
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), data, { mode: data.slice(0, 2).toString() === '#!' ? 0o755 : 0o644 });
    return this.path(file);
  }

  read(file: string): string {
    return readFileSync(this.path(file), 'utf8');
  }

  /** Writes `definitions/<id>.json`. */
  define(definition: { id: string; [key: string]: unknown }): string {
    return this.write(`definitions/${definition.id}.json`, definition);
  }

  /** Runs `pawl` to its end: in the project's `CommandHost`, unless it needs a folder or environment of its own. */
  pawl(args: string[], options: CommandOptions = {}): Promise<CommandResult> {
    const isHosted = !options.env && !options.cwd && canBeHosted(args) && !this.isDueAProcess(args);
    return isHosted ? this.host().run(args, options.stdin) : this.spawn(args, options).done;
  }

  /** Starts `pawl` in a process of its own, without waiting for it. */
  spawn(args: string[], options?: CommandOptions): RunningCommand {
    return this.start(process.execPath, [join(packageRoot, 'bin/pawl.js'), ...args], options);
  }

  /** Starts any program in the project's folder and environment. `close` ends it. */
  start(program: string, args: string[], { env, cwd = '.', stdin }: CommandOptions = {}): RunningCommand {
    const command = startCommand(program, args, { env: { ...this.env, ...env }, cwd: this.path(cwd), stdin });
    this.commands.push(command);
    return command;
  }

  /** Runs `pawl up`, which also waits for what is being restarted. */
  async up(): Promise<Up> {
    const { code, json, stderr } = await this.pawl(['up', '--json']);
    if (code !== 0) throw new Error(`pawl up failed: ${stderr}`);
    return json;
  }

  /** The processes that are ready right now. Starts nothing; undefined without a supervisor. */
  status() {
    return ask(this, 'status', {});
  }

  /** SIGKILLs these processes together, as soon as all of them are ready, and waits until they are gone. */
  async kill(...names: ('worker' | 'server' | 'supervisor')[]): Promise<void> {
    const pids = await eventually(async () => {
      const status = await this.status();
      const found = names.map((name) => status?.[`${name}Pid`]);
      return found.every((pid) => pid !== undefined) && found;
    });
    for (const pid of pids) signal(pid, 'SIGKILL');
    await untilGone(...pids);
  }

  /** Clients for the embedded server, which is started if need be. `close` closes them. */
  async connect(): Promise<Temporal> {
    const server = await this.server();
    const { connectTo } = await import('../../src/project/temporal/temporal.ts');
    if (!this.connections.has(server.address)) {
      this.connections.set(server.address, connectTo(this, embeddedServer(server)));
    }
    return this.connections.get(server.address)!;
  }

  /** Runs Temporal's own CLI against the embedded server. */
  async temporal(args: string[], options: CommandOptions = {}): Promise<CommandResult> {
    const env = { TEMPORAL_ADDRESS: (await this.server()).address, ...options.env };
    return this.start(process.env.PAWL_TEMPORAL_BIN!, args, { ...options, env }).done;
  }

  /** Ends every process of the project, and deletes it. */
  async close(): Promise<void> {
    for (const { child } of [...this.commands, ...this.hosts.values()]) child.kill('SIGKILL');
    await Promise.allSettled([...this.connections.values()].map(async (temporal) => (await temporal).close()));
    const status = await this.status().catch(() => undefined);
    const pids = [status?.supervisorPid, status?.workerPid, status?.serverPid].filter((pid) => pid !== undefined);
    for (const pid of pids) signal(pid, 'SIGKILL');
    await untilGone(...pids);
    rmSync(this.base, { recursive: true, force: true, maxRetries: 5 });
  }

  private isDueAProcess([name, ...rest]: string[]): boolean {
    if (this.ownProcesses !== 'once') return Boolean(this.ownProcesses);
    const form = [name, ...rest.filter((word) => /^--/.test(word))].join(' ');
    const isNew = !this.formsRun.has(form);
    this.formsRun.add(form);
    return isNew;
  }

  private host(): CommandHost {
    const key = JSON.stringify(this.env);
    const known = this.hosts.get(key);
    const host = known && !known.hasEnded ? known : new CommandHost(this.root, this.env);
    this.hosts.set(key, host);
    return host;
  }

  private async server() {
    return (await ask(this, 'server', {})) ?? (await this.up());
  }
}
