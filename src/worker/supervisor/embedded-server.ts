import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { fullDisk } from '../../project/folder/disk-space.ts';
import { databaseFile, logFile, type Project } from '../../project/folder/project.ts';
import { noteOpening } from '../../project/folder/state-identity.ts';
import {
  EMBEDDED_LEDGER_NAMESPACE,
  EMBEDDED_NAMESPACE,
  type EmbeddedAddress,
  type ServerSettings,
} from '../../project/supervisor/messages.ts';
import { recallServer, rememberServer, type ServerMemory } from '../../project/supervisor/server-memory.ts';
import { LOOPBACK } from '../../project/system/loopback.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Command } from './child.ts';
import { type ProcessSpec, tellingLine } from './kept-process.ts';
import { chooseBarredPorts, choosePorts } from './ports.ts';
import { SERVER_FLAGS } from './server-flags.ts';
import { UiFront } from './ui-front.ts';

const RETENTION_DAYS = { [EMBEDDED_NAMESPACE]: 90, [EMBEDDED_LEDGER_NAMESPACE]: 36_500 };

export interface ServerEvents {
  onMove(from: number, to: number): void;
  /** The server is about to open its database, which may not be the one that it had before. */
  onOpen(): void;
}

/** How to run Temporal's dev server for a project. */
export class EmbeddedServer implements ProcessSpec {
  readonly name = 'The Temporal server';
  readonly graceMs = 3000;
  /** The server prints this only once it holds its port, so another server on that port is never taken for it. */
  readonly readyLine = /^(Temporal )?Server: +\S+:\d+/im;
  readonly logFile: string;
  #memory: ServerMemory;
  readonly #project: Project;
  readonly #front = new UiFront();
  settings: ServerSettings;
  readonly #events: ServerEvents;

  constructor(project: Project, settings: ServerSettings, events: ServerEvents) {
    this.#project = project;
    this.settings = settings;
    this.#events = events;
    this.logFile = logFile(project, 'server');
    this.#memory = recallServer(project);
  }

  get location(): EmbeddedAddress {
    return { address: `${LOOPBACK}:${this.#memory.port}`, temporalUi: `http://${LOOPBACK}:${this.#memory.uiPort}` };
  }

  async command(): Promise<Command> {
    // A database that is created on a full disk is left half made.
    const full = fullDisk(this.#project);
    if (full) throw new Error(full);
    const database = databaseFile(this.#project);
    const last = this.#memory;
    this.#front.close();
    const { port, uiPort } = await choosePorts(this.settings.port, last);
    const { ui, metrics } = await chooseBarredPorts();
    await this.#front.open(uiPort, ui);
    this.#remember({ port, uiPort, retentionIsSet: last.retentionIsSet && existsSync(database) });
    if (last.port && last.port !== port) this.#events.onMove(last.port, port);
    noteOpening(this.#project);
    this.#events.onOpen();
    return {
      argv: [
        ...[this.settings.program, 'server', 'start-dev', '--log-level', 'warn'],
        ...['--ip', LOOPBACK, '--port', String(port)],
        ...(ui ? ['--ui-ip', ui.host, '--ui-port', String(ui.port)] : ['--headless']),
        ...(metrics ? ['--metrics-port', String(metrics.port)] : []),
        // Relative, because the name becomes part of a URL, in which `?`, `#` and `%` have a meaning.
        ...['--db-filename', 'temporal.db', '--namespace', EMBEDDED_LEDGER_NAMESPACE],
        ...SERVER_FLAGS,
      ],
      cwd: this.#project.stateDir,
      env: this.#env(),
    };
  }

  async prepare(): Promise<void> {
    noteOpening(this.#project);
    if (this.#memory.retentionIsSet) return;
    for (const [namespace, days] of Object.entries(RETENTION_DAYS)) {
      const where = ['--address', this.location.address, '--namespace', namespace];
      const args = ['operator', 'namespace', 'update', ...where, '--retention', `${days * 24}h`];
      try {
        await promisify(execFile)(this.settings.program, args, { env: this.#env(), timeout: 60_000 });
      } catch (error) {
        throw new Error(`its retention could not be set: ${this.explain(messageOf(error).trim())}`);
      }
    }
    this.#remember({ ...this.#memory, retentionIsSet: true });
  }

  explain(output: string): string {
    const full = fullDisk(this.#project);
    if (full) return full;
    if (/not a database|disk image is malformed/.test(output)) {
      return `its database ${databaseFile(this.#project)} is corrupt. Restore it from a backup, or move it away to start afresh, which forgets all runs and the ledger.`;
    }
    return `${this.settings.program} says "${tellingLine(output)}". Check that it is a working copy of Temporal's CLI, or name another in PAWL_TEMPORAL_BIN.`;
  }

  /** The server's environment, without the user's Temporal settings and proxy, which are meant for other servers. */
  #env(): NodeJS.ProcessEnv {
    const kept = Object.entries(process.env).filter(([name]) => !/^TEMPORAL_|_proxy$/i.test(name));
    return { ...Object.fromEntries(kept), TEMPORAL_CONFIG_FILE: '/dev/null' };
  }

  #remember(memory: ServerMemory): void {
    this.#memory = memory;
    rememberServer(this.#project, memory);
  }
}
