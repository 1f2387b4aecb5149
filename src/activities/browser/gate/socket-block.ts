import { bestEffort } from '../../../project/system/poll.ts';
import { isWorker, type Sender, type Senders } from './senders.ts';

/** The function through which a page tells of a message that it did not send. */
export const SOCKET_BINDING = '__pawlBlocked';
/** How long to wait for a page or a worker, since a busy one never answers. */
const PATIENCE_MS = 2000;

const BLOCK = `{
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (...message) {
    const tell = globalThis.${SOCKET_BINDING};
    return tell && this.readyState === WebSocket.OPEN ? tell(this.url) : send.apply(this, message);
  };
}`;

/** DevTools shows WebSocket messages but cannot pause them, so they are stopped inside the page. */
export class SocketBlock {
  readonly #senders: Senders;
  readonly #scripts = new Map<Sender, Promise<unknown>>();

  constructor(senders: Senders) {
    this.#senders = senders;
  }

  async cover(sender: Sender): Promise<void> {
    const tell = this.#senders.tell.bind(this.#senders, sender);
    tell('Runtime.enable');
    tell('Runtime.addBinding', { name: SOCKET_BINDING });
    if (!isWorker(sender)) tell('Page.enable');
    const script = isWorker(sender)
      ? tell('Runtime.evaluate', { expression: BLOCK }).then(() => undefined)
      : tell('Page.addScriptToEvaluateOnNewDocument', { source: BLOCK, runImmediately: true });
    this.#scripts.set(sender, script);
    await bestEffort(script, PATIENCE_MS);
  }

  /** A frame within a page stays covered until it loads again. */
  async lift(): Promise<void> {
    const lifting = [...this.#scripts].map(async ([sender, added]) => {
      const tell = this.#senders.tell.bind(this.#senders, sender);
      const script = (await added) as { identifier: string } | undefined;
      await Promise.all([
        script && tell('Page.removeScriptToEvaluateOnNewDocument', script),
        tell('Runtime.removeBinding', { name: SOCKET_BINDING }),
        tell('Runtime.evaluate', { expression: `delete globalThis.${SOCKET_BINDING}` }),
      ]);
    });
    await bestEffort(Promise.all(lifting), PATIENCE_MS);
  }
}
