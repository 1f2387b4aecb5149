import { openSession } from '../../../project/chrome/attach-tab.ts';
import type { CdpLink, TabInfo } from '../../../project/chrome/cdp-link.ts';
import { poll } from '../../../project/system/poll.ts';

const PAGE_LOAD_MS = 10_000;

/** The first message has no reply. The second takes the same way, so its reply shows that the first is done. */
const CLOSE_IDLE_SOCKETS = `import('chrome://resources/js/cr.js').then(({ sendWithPromise }) => {
  chrome.send('closeIdleSockets');
  return sendWithPromise('hstsQuery', 'pawl.invalid');
}).then(() => true)`;

/** The connections that a browser context, by default the profile's, keeps open for later requests. */
export class IdleSockets {
  readonly #link: CdpLink;
  readonly #context?: { browserContextId: string };
  #internals?: string;

  constructor(link: CdpLink, context?: { browserContextId: string }) {
    this.#link = link;
    this.#context = context;
  }

  /** False if this Chrome does not allow it. */
  async close(): Promise<boolean> {
    this.#internals ??= await this.#openInternals().catch(() => undefined);
    const closed = this.#internals !== undefined && (await this.#holds(this.#internals, CLOSE_IDLE_SOCKETS));
    if (!closed) this.#internals = undefined;
    return closed;
  }

  /** DevTools has no command for this, but Chrome's own page has. A hidden page ends with the link. */
  async #openInternals(): Promise<string | undefined> {
    const page = { ...this.#context, url: 'chrome://net-internals/', hidden: true, background: true };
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
