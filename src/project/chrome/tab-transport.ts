import type { ConnectOverCDPTransport } from 'playwright-core';
import type { CdpLink, CdpMessage, TabInfo } from './cdp-link.ts';

/**
 * Shows Playwright a browser that has one tab. Left to itself it attaches to them all, which pauses the user's new
 * tabs, answers their dialogs, and never finishes while one of them has a dialog open.
 */
export class TabTransport implements ConnectOverCDPTransport {
  onmessage?: (message: object) => void;
  onclose?: (reason?: string) => void;
  /** Asked before each mouse or keyboard event. One that is refused never reaches the page. */
  admitInput: (event: Record<string, unknown>) => boolean = () => true;

  readonly #link: CdpLink;
  readonly #attached: CdpMessage;
  readonly #unansweredInput = new Set<number | undefined>();

  constructor(link: CdpLink, sessionId: string, targetInfo: unknown) {
    this.#link = link;
    this.#attached = {
      method: 'Target.attachedToTarget',
      params: { sessionId, targetInfo, waitingForDebugger: false },
    };
    link.on('message', (message) => {
      this.#unansweredInput.delete(message.id);
      if (isServiceWorker(message)) this.#start(message.params?.sessionId as string);
      else if (!isPawls(message)) this.#deliver(message);
    });
    link.closed.addEventListener('abort', () => setImmediate(() => this.onclose?.()));
  }

  /** Whether Chrome holds input that a busy page has yet to take. */
  get inputPending(): boolean {
    return this.#unansweredInput.size > 0;
  }

  send(message: CdpMessage): void {
    const { id, sessionId, method = '', params = {} } = message;
    const isInput = method.startsWith('Input.');
    if (method === 'Target.setAutoAttach' && sessionId === undefined) {
      this.#deliver(this.#attached);
      this.#deliver({ id, result: {} });
    } else if (isInput && !this.admitInput(params)) {
      this.#deliver({ id, sessionId, error: { message: 'The input was withheld.' } });
    } else {
      if (isInput) this.#unansweredInput.add(id);
      this.#link.send(message);
    }
  }

  close(): void {
    this.#link.close();
  }

  /** Playwright would leave a service worker waiting for ever. Other listeners get to set it up first. */
  #start(sessionId: string): void {
    setImmediate(() => this.#link.call('Runtime.runIfWaitingForDebugger', {}, sessionId).catch(() => {}));
  }

  /** Playwright expects each message in a task of its own. */
  #deliver(message: CdpMessage): void {
    setImmediate(() => this.onmessage?.(message));
  }
}

function isServiceWorker({ method, params }: CdpMessage): boolean {
  return method === 'Target.attachedToTarget' && (params?.targetInfo as TabInfo | undefined)?.type === 'service_worker';
}

/** Whether a message is kept from Playwright, which would release held requests and take pawl's sessions for tabs. */
function isPawls({ method = '', sessionId }: CdpMessage): boolean {
  if (method === 'Fetch.requestPaused' || method === 'Runtime.bindingCalled') return true;
  return sessionId === undefined && /^Target\.(attachedTo|detachedFrom)Target$/.test(method);
}
