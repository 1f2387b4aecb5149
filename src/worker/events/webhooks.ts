import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { environmentWithoutShell } from '../../activities/run-environment.ts';
import { operatorSettings } from '../../project/folder/dot-env.ts';
import { stateFolder } from '../../project/folder/project.ts';
import { isAlive } from '../../project/system/is-alive.ts';
import { hostAndPort, listenAddress } from '../../project/system/listen-address.ts';
import { LOOPBACK } from '../../project/system/loopback.ts';
import { messageOf, orUndefined } from '../../protocol/errors.ts';
import type { Listener, ListenerReport } from '../../protocol/events.ts';
import { firstFree } from '../supervisor/ports.ts';
import { configFor, NO_CONFIG } from './hook-config.ts';
import { HookServer } from './hook-server.ts';
import { SCHEMES } from './signatures.ts';
import type { EventHost } from './start-event.ts';

/** What the workers of one state folder share, in `hooks.json`. */
interface PortNote {
  /** The port to use without `PAWL_HOOKS`. It is chosen once, since a tunnel points at it. */
  defaultPort?: number;
  /** Who listened last, and where. The folder tells a copy's note from our own. */
  holder?: { pid: number; address: string; stateDir: string };
}

/** Keeps the webhooks' port open while a webhook is applied. */
export class Webhooks {
  readonly #host: EventHost;
  #open?: { address: string; server: HookServer };

  constructor(host: EventHost) {
    this.#host = host;
  }

  /** Serves these from now on. Yields a report on each, by id, or none if this worker is not to listen. */
  async follow(listeners: Listener<'webhook'>[]): Promise<Map<string, ListenerReport>> {
    const { project } = this.#host;
    const setting = operatorSettings(project).PAWL_HOOKS?.trim();
    if (listeners.length === 0 || setting === 'off') {
      this.close();
      return new Map();
    }
    const env = await environmentWithoutShell(project);
    const hooks = listeners.map(({ id, setting }) => {
      const secret = env[setting.secretName];
      const flaw = secret ? SCHEMES[setting.signature].flawIn?.(secret) : 'is not set';
      const secretProblem = flaw && `${setting.secretName} ${flaw}, so every request is refused. Set it in .env.`;
      const problem = secretProblem ?? (configFor(project, id, setting) ? undefined : NO_CONFIG);
      return { id, setting, secret: flaw ? undefined : secret, problem };
    });
    const address = await this.#addressFor(setting);
    const portProblem = await this.#listen(address);
    if (this.#open) this.#open.server.hooks = new Map(hooks.map((hook) => [hook.id, hook]));
    const url = (id: string) => `http://${address}/hooks/${encodeURIComponent(id)}`;
    return new Map(hooks.map(({ id, problem }) => [id, { url: url(id), problem: portProblem ?? problem }]));
  }

  /** Frees the port at once. Requests that are under way get their answers. */
  close(): void {
    this.#open?.server.http.close();
    this.#open = undefined;
  }

  async #addressFor(setting: string | undefined): Promise<string> {
    if (setting && setting !== '0') return listenAddress(setting);
    if (!this.#note().defaultPort) {
      const defaultPort = await firstFree([]);
      this.#amendNote({ defaultPort, ...this.#note() });
    }
    return `${LOOPBACK}:${this.#note().defaultPort}`;
  }

  /** Yields the problem, if neither this worker nor another of the project can listen there. */
  async #listen(address: string): Promise<string | undefined> {
    if (this.#open?.address === address) return undefined;
    this.close();
    const advice = 'Set PAWL_HOOKS in .env to a free port, such as 8787 or 0.0.0.0:8787.';
    const place = hostAndPort(address);
    if (!place) return `"${address}" is no port. ${advice}`;
    const { stateDir } = this.#host.project;
    const server = new HookServer(this.#host);
    try {
      await once(server.http.listen(place), 'listening');
    } catch (error) {
      const { holder } = this.#note();
      const isOurs = holder?.address === address && holder.stateDir === stateDir;
      const isSiblings = isOurs && holder.pid !== process.pid && isAlive(holder.pid);
      return isSiblings ? undefined : `Cannot listen at ${address}: ${messageOf(error)}. ${advice}`;
    }
    server.http.on('error', (error) => console.error(`The webhooks' port failed: ${error.message}`));
    this.#open = { address, server };
    this.#amendNote({ holder: { pid: process.pid, address, stateDir } });
    return undefined;
  }

  get #noteFile(): string {
    return join(stateFolder(this.#host.project), 'hooks.json');
  }

  #note(): PortNote {
    return orUndefined(() => JSON.parse(readFileSync(this.#noteFile, 'utf8'))) ?? {};
  }

  #amendNote(fields: PortNote): void {
    writeFileAtomic.sync(this.#noteFile, JSON.stringify({ ...this.#note(), ...fields }));
  }
}
