import type { CdpLink, CdpMessage } from '../../../project/chrome/cdp-link.ts';
import { bestEffort } from '../../../project/system/poll.ts';
import { Connections } from './connections.ts';
import { canDetour, deadEndFor, detour, wayBack } from './detour.ts';
import { changesSite, type Outgoing, originOf, type Paused, Requests } from './requests.ts';
import { isShared, isWorker, type Sender, Senders } from './senders.ts';
import { SocketBlock } from './socket-block.ts';

/** A page may put off what an input asked for until its step has ended. Such a write gets a new connection too. */
const AFTERMATH_MS = 10_000;
const TELL_PAGES_MS = 1000;
const MOST_IN_SEQUEL = 100;

/** What a user of the gate wants done with writes. */
export interface Watcher {
  verdict: 'pass' | 'block';
  /** Has the gate read the answers that are JSON, which the page then gets only once they are whole. */
  readsJson?: boolean;
  /** Hears of each write once, as it sets out. The gate goes on filling in what becomes of it. */
  onWrite(write: Outgoing): void;
}

/**
 * Sees each write of pawl's tab, its frames, popups and workers before it goes. A write is a request other than GET,
 * HEAD or OPTIONS, a WebSocket message, or the link that a commit follows, from the first input on.
 *
 *     await gate.open(urls);     // before the step loads a page
 *     await gate.watch(watcher); // before an input, and again to change the verdict
 *     gate.noteInput();          // as each input is given
 *     await gate.close();
 *
 * Chrome lets go of what is held when the link is lost, so the gate proves nothing across a crash.
 */
export class Gate {
  readonly connections: Connections;
  /** When the last input was given, by `performance.now()`. */
  inputAt = Number.NEGATIVE_INFINITY;
  /** The page loads and script requests since the last input. The answer to one may lead to a write. */
  readonly sequel = new Set<Outgoing>();

  readonly #link: CdpLink;
  readonly #requests = new Requests();
  readonly #senders: Senders;
  readonly #socketUrls = new Map<unknown, string>();
  readonly #writes = new WeakSet<Outgoing>();
  /** By Chrome's id, the writes that go by a detour. Null for one that has come back from it unsent. */
  readonly #detours = new Map<string, Paused | null>();
  #watcher?: Watcher;
  #socketBlock?: SocketBlock;
  #touched = false;
  #shut = false;
  /** Set while a commit has caused no write: its input has been `given`, or the page is `fetching` since. */
  #commit?: 'given' | 'fetching';

  /** The gate must be in place before Playwright attaches to that session, and starts the tab's frames and workers. */
  static async at(link: CdpLink, targetId: string, sessionId: string): Promise<Gate> {
    const gate = new Gate(link);
    await gate.#senders.add({ type: 'page', url: '', targetId, sessionId, unmanaged: false });
    return gate;
  }

  private constructor(link: CdpLink) {
    this.#link = link;
    this.#senders = new Senders(link, (sender) => void this.#socketBlock?.cover(sender));
    this.connections = new Connections(link, this.#requests, this.#senders);
    link.on('message', (message) => this.#hear(message));
  }

  /** Whether an input has been given to the watcher's page, so that writes count. */
  get touched(): boolean {
    return this.#touched;
  }

  /** Whether the page may still act on its last input, though that step has ended. */
  get isInAftermath(): boolean {
    return performance.now() - this.inputAt < AFTERMATH_MS;
  }

  /** When the tab last came to a new page, by `performance.now()`. */
  get loadedAt(): number {
    return this.#requests.loadedAt;
  }

  /** The ids of the service workers that serve pawl's pages. */
  get serviceWorkers(): string[] {
    return this.#senders.all.filter(({ type }) => type === 'service_worker').map(({ targetId }) => targetId);
  }

  /** @param urls Where the tab and its frames are now. */
  open(urls: string[]): Promise<void> {
    return this.#senders.widen(urls);
  }

  async watch(watcher: Watcher): Promise<void> {
    this.#watcher = watcher;
    if (watcher.verdict === 'pass') return this.#unblockSockets();
    if (this.#socketBlock) return;
    const block = new SocketBlock(this.#senders);
    this.#socketBlock = block;
    const theirs = (await this.#senders.otherTabs()).map(({ url }) => originOf(url));
    const own = this.#senders.all.filter((sender) => !isShared(sender) || !theirs.includes(originOf(sender.url)));
    await Promise.all(own.map((sender) => block.cover(sender)));
  }

  noteInput({ commit = false } = {}): void {
    this.#touched = true;
    this.inputAt = performance.now();
    this.sequel.clear();
    this.#commit = commit ? 'given' : undefined;
    this.#requests.noteInput();
  }

  /** Stops every request, held ones too, for a tab that is about to be closed. */
  shut(): void {
    this.#shut = true;
  }

  /** Await this ahead of closing the tab, so that no timer of its pages fires meanwhile. */
  async stopScripts(): Promise<void> {
    await this.#tellPages('Emulation.setScriptExecutionDisabled', () => ({ value: true }));
  }

  /**
   * Await this ahead of leaving a page, which may send as it is left, when Chrome no longer pauses its requests.
   * A document that is written anew loses its listeners.
   */
  async emptyPages(): Promise<void> {
    await this.#tellPages('Page.setDocumentContent', ({ targetId }) => ({ frameId: targetId, html: '' }));
  }

  #tellPages(method: string, paramsFor: (page: Sender) => CdpMessage['params']): Promise<unknown> {
    const pages = this.#senders.all.filter((sender) => !isWorker(sender));
    return bestEffort(
      Promise.all(pages.map((page) => this.#senders.tell(page, method, paramsFor(page)))),
      TELL_PAGES_MS,
    );
  }

  closePopups(): Promise<void> {
    return this.#senders.closePopups();
  }

  /** Ends the watch, and the popups that it saw. */
  async close(): Promise<void> {
    await Promise.all([this.#senders.narrow(), this.#unblockSockets()]);
    this.#watcher = undefined;
    this.#commit = undefined;
    this.#touched = false;
  }

  async #unblockSockets(): Promise<void> {
    const block = this.#socketBlock;
    this.#socketBlock = undefined;
    await block?.lift();
  }

  #hear(message: CdpMessage): void {
    const { method, params = {} } = message;
    this.#senders.hear(message);
    const sender = this.#senders.get(message.sessionId);
    if (!sender) return;
    this.#requests.hear(message);
    switch (method) {
      case 'Fetch.requestPaused':
        void this.#decide(sender, params as unknown as Paused);
        break;
      case 'Network.requestWillBeSent':
        this.#seePass(sender, params);
        break;
      case 'Page.frameNavigated':
        this.#arrive(sender, params.frame as { id: string; url: string });
        break;
      case 'Network.webSocketCreated':
        this.#socketUrls.set(params.requestId, String(params.url));
        break;
      case 'Network.webSocketClosed':
        this.#socketUrls.delete(params.requestId);
        break;
      case 'Network.webSocketFrameSent':
        this.#count(socketMessage(this.#socketUrls.get(params.requestId) ?? 'an open socket'));
        break;
      case 'Runtime.bindingCalled':
        this.#count({ ...socketMessage(String(params.payload)), passage: 'blocked' });
        break;
    }
  }

  #arrive(sender: Sender, frame: { id: string; url: string }): void {
    this.#senders.visit(frame.url);
    if (!sender.unmanaged && this.#senders.isTop(frame.id)) this.#requests.leavePage();
  }

  /** Some requests are never paused: those that a service worker answers, and those of a worker older than the link. */
  #seePass(sender: Sender, { requestId, request, type, frameId }: NonNullable<CdpMessage['params']>): void {
    const kind = this.#kindOf(type, frameId);
    const seen = this.#requests.note(requestId as string, { ...(request as Paused['request']), kind });
    this.#noteSequel(seen, type);
    if (changesSite(seen.method) && sender.type !== 'service_worker') this.#count(seen);
  }

  async #decide(sender: Sender, paused: Paused): Promise<void> {
    const { requestId, networkId = requestId, responseStatusCode: status, responseErrorReason: error } = paused;
    const resume = (more = {}) => this.#senders.resume(sender, requestId, more);
    if (paused.request.method === 'OPTIONS') return void resume();
    const described = { ...paused.request, kind: this.#kindOf(paused.resourceType, paused.frameId) };
    const known = this.#requests.note(networkId, described);
    const detoured = this.#detours.get(networkId);
    this.#detours.delete(networkId);
    if (detoured) return this.#sendByDetour(sender, known, { ...detoured, requestId });
    if (status !== undefined || error !== undefined) {
      if (status !== undefined)
        await this.#noteAnswer(known, status, paused.responseHeaders, () =>
          this.#senders.readAnswer(sender, requestId),
        );
      else if (error === 'Aborted') this.#requests.callOff(known);
      else this.#requests.end(known, error);
      return void resume();
    }
    if (isShared(sender) && (await this.#isTheUsers(paused.request))) return void resume();

    const request = known.passage && detoured !== null ? this.#requests.begin(networkId, described) : known;
    const isWrite = changesSite(request.method) || (this.#commit !== undefined && request.kind === 'page');
    // The first thing that a commit fetches may be its effect, whatever the method.
    const mayAct = isWrite || this.#commit === 'given';
    this.#commit &&= 'fetching';
    const mayDetour = isWrite && detoured !== null && request.kind !== 'beacon' && !request.poll && canDetour(paused);
    const letGo = async (changes: object) => {
      if ((await resume(changes)).wasCalledOff) this.#requests.callOff(request);
    };
    const release = (isBusy = false) => {
      if (isBusy && mayDetour && !this.#stops(isWrite)) {
        this.#detours.set(networkId, paused);
        // The request waits at a dead end, or Chrome would send it too, should the link be lost.
        void letGo({ url: deadEndFor(request.url), interceptResponse: true });
      } else if (this.#admit(request, isWrite)) {
        // The answer is paused as well, since a page that has gone tells nothing of it.
        void letGo({ interceptResponse: isWrite });
      } else {
        this.#senders.abort(sender, requestId);
      }
    };
    request.passage = 'held';
    this.#noteSequel(request, paused.resourceType);
    const followsInput = this.#touched || this.isInAftermath;
    if (this.#stops(isWrite)) release();
    else if (mayAct && followsInput) this.connections.sendAfresh(request, release);
    else void this.connections.sendBehindWrites(request, release);
    if (isWrite) this.#count(request);
  }

  async #noteAnswer(
    write: Outgoing,
    status: number,
    headers: Paused['responseHeaders'],
    read: () => Promise<string | undefined>,
  ) {
    const header = (wanted: string) => headers?.find(({ name }) => name.toLowerCase() === wanted)?.value ?? '';
    if (header('location') && URL.canParse(header('location'), write.url))
      write.location = new URL(header('location'), write.url).href;
    if (this.#watcher?.readsJson && /[/+]json\s*(;|$)/.test(header('content-type'))) write.json = await read();
    this.#requests.answer(write, status);
  }

  #stops(isWrite: boolean): boolean {
    return this.#shut || (isWrite && this.#touched && this.#watcher?.verdict === 'block');
  }

  /** Decides whether a request may go, at the moment when it would. */
  #admit(request: Outgoing, isWrite: boolean): boolean {
    request.passage = this.#stops(isWrite) ? 'blocked' : 'passed';
    if (request.passage === 'blocked') this.#requests.end(request);
    else request.passedAt = performance.now();
    return request.passage === 'passed';
  }

  async #sendByDetour(sender: Sender, write: Outgoing, paused: Paused): Promise<void> {
    const { requestId, networkId = requestId } = paused;
    const outcome = await detour(this.#link, paused, () => {
      write.sent = this.#admit(write, true);
      return write.sent;
    });
    if (outcome === 'unsent') {
      write.sent = false;
      this.#detours.set(networkId, null);
      this.#senders.fulfil(sender, requestId, wayBack(paused));
    } else if ('answer' in outcome) {
      const { responseCode, responseHeaders, body } = outcome.answer;
      await this.#noteAnswer(write, responseCode, responseHeaders, async () => Buffer.from(body, 'base64').toString());
      this.#requests.end(write);
      this.#senders.fulfil(sender, requestId, outcome.answer);
    } else {
      this.#requests.end(write, outcome.error);
      this.#senders.abort(sender, requestId, 'ConnectionClosed');
    }
  }

  /** Whether a shared worker sends this for a tab of the user's. A request that it only passes on names its page. */
  async #isTheUsers({ method, url, headers }: Paused['request']): Promise<boolean> {
    const asked = this.#requests.underWay(originOf(url)).some((one) => one.url === url && this.#writes.has(one));
    if (asked || !changesSite(method)) return false;
    return (await this.#senders.otherTabs()).some((tab) => tab.url.replace(/#.*/, '') === headers.Referer);
  }

  #count(write: Outgoing): void {
    if (!this.#touched || this.#writes.has(write)) return;
    if (write.kind === 'page' || write.kind === 'request') this.#commit = undefined;
    this.#writes.add(write);
    this.#watcher?.onWrite(write);
  }

  #noteSequel(request: Outgoing, resourceType: unknown): void {
    const isSequel = request.kind === 'page' || resourceType === 'XHR' || resourceType === 'Fetch';
    if (isSequel && this.sequel.size < MOST_IN_SEQUEL) this.sequel.add(request);
  }

  #kindOf(resourceType: unknown, frameId: unknown): Outgoing['kind'] {
    if (resourceType === 'Ping' || resourceType === 'CSPViolationReport') return 'beacon';
    return resourceType === 'Document' && this.#senders.isTop(frameId) ? 'page' : 'request';
  }
}

function socketMessage(url: string): Outgoing {
  const now = performance.now();
  return { method: 'WebSocket', url, kind: 'message', startedAt: now, endedAt: now };
}
