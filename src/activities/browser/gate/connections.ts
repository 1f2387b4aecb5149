import { openSession } from '../../../project/browser/attach-tab.ts';
import type { CdpLink, TabInfo } from '../../../project/browser/cdp-link.ts';
import { poll } from '../../../project/browser/poll.ts';
import { isWaiting, type Outgoing, originOf, type Requests } from './requests.ts';

/** A request that takes longer is taken for a stream, which no write can wait for. */
const LULL_MS = 500;
const CONNECT_MS = 2000;
const PAGE_LOAD_MS = 10_000;

/** The first message has no reply. The second takes the same way, so its reply shows that the first is done. */
const CLOSE_IDLE_SOCKETS = `import('chrome://resources/js/cr.js').then(({ sendWithPromise }) => {
  chrome.send('closeIdleSockets');
  return sendWithPromise('hstsQuery', 'pawl.invalid');
}).then(() => true)`;

/**
 * Chrome sends a request again, unasked, if a connection that it had used before closes without an answer. So a write
 * waits until its origin's connections are idle, has them closed, and gets a new one. Busy ones are left alone.
 */
export class Connections {
  readonly #link: CdpLink;
  readonly #requests: Requests;
  /** By origin, the last write in line. */
  readonly #lines = new Map<string, Promise<void>>();
  /** What was still under way to a write's origin when it left. */
  readonly #company = new WeakMap<Outgoing, Outgoing[]>();
  #internals?: string;
  #closing = Promise.resolve(true);
  /** This Chrome did not let pawl close its idle connections. */
  refused = false;

  constructor(link: CdpLink, requests: Requests) {
    this.#link = link;
    this.#requests = requests;
  }

  /** Calls `send` at the moment when the write would get a new connection. */
  sendAfresh(write: Outgoing, send: () => void): void {
    const origin = originOf(write.url);
    const ahead = this.#lines.get(origin);
    const isYoung = ({ startedAt }: Outgoing) => performance.now() - startedAt < LULL_MS;
    const turn = (async () => {
      await ahead;
      await poll(() => !isYoung(write) || !this.#requests.underWay(origin).some(isYoung), LULL_MS);
      this.#closing = this.#closing.then(async () => (await this.#closeIdle()) || this.#closeIdle());
      this.refused = !(await this.#closing);
      this.#company.set(write, this.#requests.underWay(origin));
      send();
      await poll(() => write.sent || !isWaiting(write), CONNECT_MS);
    })().finally(() => {
      if (this.#lines.get(origin) === turn) this.#lines.delete(origin);
    });
    this.#lines.set(origin, turn);
  }

  /** A read could take the connection that a write is waiting for, and a new page would call the write off. */
  async sendBehindWrites(read: Outgoing, send: () => void): Promise<void> {
    await Promise.all(read.kind === 'page' ? this.#lines.values() : [this.#lines.get(originOf(read.url))]);
    send();
  }

  /**
   * Under HTTP/2 a stream keeps its connection busy, and a write joins it there. If that stream broke or began anew, and
   * the write was answered on a new connection, then Chrome has sent it on both.
   */
  wasResent(write: Outgoing): boolean {
    const company = this.#company.get(write) ?? [];
    return write.openedShared === true && company.some((other) => other.error !== undefined || isWaiting(other));
  }

  async #closeIdle(): Promise<boolean> {
    this.#internals ??= await this.#openInternals().catch(() => undefined);
    const closed = this.#internals !== undefined && (await this.#holds(this.#internals, CLOSE_IDLE_SOCKETS));
    if (!closed) this.#internals = undefined;
    return closed;
  }

  /** DevTools has no command for this, but Chrome's own page has. A hidden page ends with the link. */
  async #openInternals(): Promise<string | undefined> {
    const page = { url: 'chrome://net-internals/', hidden: true, background: true };
    const { targetId } = await this.#link.call<TabInfo>('Target.createTarget', page);
    const sessionId = await openSession(this.#link, targetId);
    const hasLoaded = () =>
      this.#holds(sessionId, `location.href !== 'about:blank' && document.readyState !== 'loading'`);
    await poll(hasLoaded, PAGE_LOAD_MS, this.#link.closed);
    if (await this.#holds(sessionId, `location.host === 'net-internals'`)) return sessionId;
    await this.#link.call('Target.closeTarget', { targetId });
  }

  #holds(sessionId: string, expression: string): Promise<boolean> {
    return this.#link
      .call<{ result: { value?: unknown } }>('Runtime.evaluate', { expression, awaitPromise: true }, sessionId)
      .then(({ result }) => result.value === true)
      .catch(() => false);
  }
}
