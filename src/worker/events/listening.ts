import { isDeepStrictEqual } from 'node:util';
import { changeListener } from '../../project/temporal/listeners.ts';
import { type Listener, type ListenerReport, listenersOf } from '../../protocol/events.ts';
import { FileWatch } from './file-watch.ts';
import type { EventHost } from './start-event.ts';
import { Webhooks } from './webhooks.ts';

/** One worker's webhooks and watched folders. */
export class Listening {
  readonly #host: EventHost;
  readonly #webhooks: Webhooks;
  readonly #watches = new Map<string, FileWatch>();
  /** What this worker last said of each listener. It speaks only of a change, so that two workers do not argue. */
  readonly #said = new Map<string, string>();

  constructor(host: EventHost) {
    this.#host = host;
    this.#webhooks = new Webhooks(host);
  }

  async follow(listeners: Listener[]): Promise<void> {
    const reports = {
      files: this.#followFiles(listenersOf(listeners, 'files')),
      webhook: await this.#webhooks.follow(listenersOf(listeners, 'webhook')),
    };
    for (const listener of listeners) {
      const report = reports[listener.kind].get(listener.id);
      if (report) this.#tell(listener, report);
    }
  }

  close(): void {
    this.#webhooks.close();
    this.#followFiles([]);
  }

  #followFiles(listeners: Listener<'files'>[]): Map<string, ListenerReport> {
    const active = listeners.filter(({ paused }) => !paused);
    for (const [id, watch] of this.#watches) {
      if (active.some((each) => each.id === id && isDeepStrictEqual(each.setting, watch.setting))) continue;
      watch.close();
      this.#watches.delete(id);
    }
    for (const { id, setting } of active) {
      if (!this.#watches.has(id)) this.#watches.set(id, new FileWatch(this.#host, id, setting));
    }
    return new Map(listeners.map(({ id }) => [id, { problem: this.#watches.get(id)?.problem }]));
  }

  #tell({ kind, id, asked, report: stored }: Listener, report: ListenerReport): void {
    const [name, words] = [`${kind}/${id}`, JSON.stringify(report)];
    if (stored && (this.#said.get(name) ?? JSON.stringify(stored)) === words) {
      this.#said.set(name, words);
      return;
    }
    this.#said.set(name, words);
    if (report.problem) console.error(`"on.${kind}" of "${id}": ${report.problem}`);
    // A report that fails is made again in the next round.
    changeListener(this.#host.temporal, { of: { kind, id }, kind: 'report', asked, report }).catch(() =>
      this.#said.delete(name),
    );
  }
}
