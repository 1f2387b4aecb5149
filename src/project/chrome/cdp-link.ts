import { EventEmitter, once } from 'node:events';
import type { WebSocket } from 'ws';

export interface CdpMessage {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: Record<string, unknown>;
  result?: unknown;
  error?: { message: string };
}

export interface TabInfo {
  targetId: string;
  type: string;
  url: string;
  openerId?: string;
}

const CALL_TIMEOUT_MS = 30_000;
/** Playwright shares the socket, and counts its ids up from one. */
const FIRST_ID = 2 ** 30;

/** A socket to Chrome's DevTools endpoint. Events, and the replies to `send`, come out as `message`. */
export class CdpLink extends EventEmitter<{ message: [CdpMessage] }> {
  readonly #socket: WebSocket;
  readonly #calls = new Map<number, (reply: CdpMessage) => void>();
  readonly #closed = new AbortController();
  #nextId = FIRST_ID;
  /** Aborts when the link is closed, by either side. */
  readonly closed = this.#closed.signal;

  static async open(endpoint: string): Promise<CdpLink> {
    const { WebSocket } = await import('ws');
    const socket = new WebSocket(endpoint, {
      perMessageDeflate: false,
      maxPayload: 0,
      handshakeTimeout: 10_000,
      // A mask protects proxies, and none lies between. One of zeros spares a pass over each message, and
      // Playwright sends 350 kB of script for every page.
      generateMask: (mask) => mask.fill(0),
    });
    const link = new CdpLink(socket);
    await once(socket, 'open');
    return link;
  }

  private constructor(socket: WebSocket) {
    super();
    this.#socket = socket;
    socket.on('error', () => this.close());
    socket.on('close', () => this.close());
    socket.on('message', (data) => {
      if (this.closed.aborted) return;
      const message: CdpMessage = JSON.parse(data.toString());
      if (message.id !== undefined && message.id >= FIRST_ID) this.#calls.get(message.id)?.(message);
      else this.emit('message', message);
    });
  }

  send(message: CdpMessage): void {
    if (!this.closed.aborted) this.#socket.send(JSON.stringify(message));
  }

  call<Result = unknown>(
    method: string,
    params: CdpMessage['params'] = {},
    sessionId?: string,
    timeoutMs = CALL_TIMEOUT_MS,
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.closed.throwIfAborted();
      const id = this.#nextId++;
      const settle = ({ result, error }: CdpMessage) => {
        clearTimeout(timer);
        this.#calls.delete(id);
        if (error) reject(new Error(`${method}: ${error.message}`));
        else resolve(result as Result);
      };
      const timer = setTimeout(settle, timeoutMs, { error: { message: 'Chrome did not answer' } });
      this.#calls.set(id, settle);
      this.send({ id, method, params, sessionId });
    });
  }

  async listTabs(): Promise<TabInfo[]> {
    const { targetInfos } = await this.call<{ targetInfos: TabInfo[] }>('Target.getTargets');
    return targetInfos.filter((info) => info.type === 'page');
  }

  /** Opens a tab in its own window: a tab behind another draws one frame a second, and every click waits for two. */
  async createTab({ background }: { background: boolean }): Promise<string> {
    const params = { url: 'about:blank', newWindow: true, background };
    return (await this.call<{ targetId: string }>('Target.createTarget', params)).targetId;
  }

  /** Closes the socket. Chrome and its tabs stay open. */
  close(reason = 'The link to the browser was lost.'): void {
    if (this.closed.aborted) return;
    this.#closed.abort(new Error(reason));
    this.#socket.terminate();
    for (const settle of this.#calls.values()) settle({ error: { message: reason } });
  }
}
