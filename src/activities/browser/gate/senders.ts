import type { CdpLink, CdpMessage, TabInfo } from '../../../project/chrome/cdp-link.ts';
import { messageOf } from '../../../protocol/errors.ts';
import type { Fulfilment } from './detour.ts';
import { originOf } from './requests.ts';

/** Images, scripts and the like are always fetched with GET, so Chrome need not stop for them. */
const patterns = ['Document', 'XHR', 'Fetch', 'Ping', 'Other'].map((resourceType) => ({ resourceType }));
const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

/** A page, a frame in another process, or a worker. */
export interface Sender extends TabInfo {
  sessionId: string;
  /** Playwright does not know of it, so it is set up and started here. */
  unmanaged: boolean;
}

export const isWorker = ({ type }: Sender) => type.endsWith('worker');
/** Whether a sender is a worker that may serve the user's tabs too. */
export const isShared = ({ type }: Sender) => type === 'service_worker' || type === 'shared_worker';

/**
 * All that can send on behalf of pawl's tab. Each is told to pause its requests before it runs its first script.
 * The tab and its frames always do, since a worker that is running cannot be made to.
 */
export class Senders {
  readonly #link: CdpLink;
  readonly #onNew: (sender: Sender) => void;
  readonly #own = new Map<string, Sender>();
  /** Shared workers of origins that pawl's pages have not come to yet. */
  readonly #strangers = new Map<string, Sender>();
  readonly #origins = new Set<string>();
  #reach: 'narrow' | 'widening' | 'wide' = 'narrow';
  /** One of a service worker's requests was stopped or answered here. */
  #meddled = false;

  constructor(link: CdpLink, onNew: (sender: Sender) => void) {
    this.#link = link;
    this.#onNew = onNew;
  }

  get all(): Sender[] {
    return [...this.#own.values()];
  }

  get(sessionId = ''): Sender | undefined {
    return this.#own.get(sessionId);
  }

  /** Whether this frame is the whole of the tab, or of a popup. */
  isTop(frameId: unknown): boolean {
    return this.all.some(({ type, targetId }) => type === 'page' && targetId === frameId);
  }

  /** The user's tabs. */
  async otherTabs(): Promise<TabInfo[]> {
    return (await this.#link.listTabs().catch(() => [])).filter(({ targetId }) => !this.isTop(targetId));
  }

  async add(sender: Sender): Promise<void> {
    this.#own.set(sender.sessionId, sender);
    const pausing = isShared(sender) && this.#reach === 'narrow' ? undefined : this.#pauseRequests(sender);
    if (sender.unmanaged && !isShared(sender)) {
      this.tell(sender, 'Network.enable');
      this.tell(sender, 'Target.setAutoAttach', AUTO_ATTACH);
    }
    this.#onNew(sender);
    if (sender.unmanaged) this.tell(sender, 'Runtime.runIfWaitingForDebugger');
    await pausing;
  }

  /** Notes that one of pawl's pages or frames has come to this URL. */
  visit(url: string): void {
    this.#origins.add(originOf(url));
    for (const worker of this.#strangers.values()) {
      if (originOf(worker.url) !== originOf(url)) continue;
      this.#strangers.delete(worker.sessionId);
      void this.add(worker);
    }
  }

  /** Takes in popups and the workers that tabs share. Chrome tells of popups only by telling of every new tab. */
  async widen(urls: string[]): Promise<void> {
    this.#reach = 'widening';
    this.#origins.clear();
    for (const url of urls) this.visit(url);
    const filter = [{ type: 'page' }, { type: 'shared_worker' }];
    await Promise.all([
      this.#link.call('Target.setAutoAttach', { ...AUTO_ATTACH, filter }),
      ...this.all.filter(isShared).map((worker) => this.#pauseRequests(worker)),
    ]);
    this.#reach = 'wide';
  }

  /** Closes the popups, and lets go of all that the user's tabs depend on. */
  async narrow(): Promise<void> {
    if (this.#reach === 'narrow') return;
    await this.closePopups();
    this.#reach = 'narrow';
    for (const worker of this.all.filter(isShared)) this.tell(worker, 'Fetch.disable');
    const off = { autoAttach: false, waitForDebuggerOnStart: false, flatten: true };
    await this.#link.call('Target.setAutoAttach', off).catch(() => {});
    if (this.#meddled) await this.#stopForcedUpdates();
  }

  /** Stops a paused request. Any reason but the default puts an error page in a tab. */
  abort(sender: Sender, requestId: string, errorReason = 'Aborted'): void {
    this.#meddled ||= sender.type === 'service_worker';
    this.tell(sender, 'Fetch.failRequest', { requestId, errorReason });
  }

  fulfil(sender: Sender, requestId: string, answer: Fulfilment): void {
    this.#meddled ||= sender.type === 'service_worker';
    this.tell(sender, 'Fetch.fulfillRequest', { requestId, ...answer });
  }

  /** Lets a paused request go on, and yields whether its page had called it off meanwhile. */
  resume({ sessionId }: Sender, requestId: string, changes: object): Promise<{ wasCalledOff: boolean }> {
    return this.#link.call('Fetch.continueRequest', { requestId, ...changes }, sessionId).then(
      () => ({ wasCalledOff: false }),
      (error) => ({ wasCalledOff: messageOf(error).includes('Invalid InterceptionId') }),
    );
  }

  /** The body of an answer that is paused. */
  async readAnswer(sender: Sender, requestId: string): Promise<string | undefined> {
    const held = await this.tell<{ body: string; base64Encoded: boolean }>(sender, 'Fetch.getResponseBody', {
      requestId,
    });
    return held && Buffer.from(held.body, held.base64Encoded ? 'base64' : 'utf8').toString();
  }

  async closePopups(): Promise<void> {
    const popups = this.all.filter(({ type, unmanaged }) => type === 'page' && unmanaged);
    await Promise.allSettled(popups.map(({ targetId }) => this.#link.call('Target.closeTarget', { targetId })));
  }

  /** Sends a DevTools command to a sender, which may be gone by then. */
  tell<Result>({ sessionId }: Sender, method: string, params?: CdpMessage['params']): Promise<Result | undefined> {
    return this.#link.call<Result>(method, params, sessionId).catch(() => undefined);
  }

  hear({ method, params = {}, sessionId: parentId }: CdpMessage): void {
    const sessionId = params.sessionId as string;
    if (method === 'Target.detachedFromTarget') {
      this.#own.delete(sessionId);
      this.#strangers.delete(sessionId);
    }
    if (method !== 'Target.attachedToTarget') return;
    const parent = this.get(parentId);
    const sender = { ...(params.targetInfo as TabInfo), sessionId, unmanaged: parent?.unmanaged ?? true };
    if (parent) void this.add(sender);
    // The sessions that pawl opens by hand are announced too, and wait for nobody.
    else if (this.#reach === 'widening' || params.waitingForDebugger) this.#sort(sender);
  }

  #sort(sender: Sender): void {
    const isOwn = isShared(sender)
      ? this.#origins.has(originOf(sender.url))
      : this.#reach === 'wide' && this.all.some(({ targetId }) => targetId === sender.openerId);
    if (isOwn) return void this.add(sender);
    this.tell(sender, 'Runtime.runIfWaitingForDebugger');
    if (isShared(sender)) this.#strangers.set(sender.sessionId, sender);
    else this.#link.call('Target.detachFromTarget', { sessionId: sender.sessionId }).catch(() => {});
  }

  /** Having let go of a service worker that DevTools interfered with, Chrome reinstalls each at every page load. */
  async #stopForcedUpdates(): Promise<void> {
    this.#meddled = false;
    const [tab] = this.all;
    if (!tab) return;
    await this.tell(tab, 'ServiceWorker.enable');
    await this.tell(tab, 'ServiceWorker.setForceUpdateOnPageLoad', { forceUpdateOnPageLoad: false });
    await this.tell(tab, 'ServiceWorker.disable');
  }

  async #pauseRequests(sender: Sender): Promise<void> {
    // A dedicated worker's requests are paused by its frame.
    if (sender.type === 'worker') return;
    if (isShared(sender)) this.tell(sender, 'Network.enable');
    await this.tell(sender, 'Fetch.enable', { patterns });
  }
}
