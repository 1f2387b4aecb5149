import type { CdpMessage } from '../../../project/chrome/cdp-link.ts';

/** Something that pawl's pages send, and what has become of it so far. */
export interface Outgoing {
  method: string;
  url: string;
  /** A `page` loads a tab or a popup. A `beacon` asks for no answer, and a WebSocket `message` gets none. */
  kind: 'page' | 'request' | 'beacon' | 'message';
  /** By `performance.now()`. */
  startedAt: number;
  /** The gate has it, has let it go, or has stopped it. Absent if the gate only saw it pass. */
  passage?: 'held' | 'passed' | 'blocked';
  passedAt?: number;
  /** When Chrome last told of it. */
  heardAt?: number;
  /** Its page has ended it: `aborted` while the page stayed, as at a time limit of its own, or on `leaving`. */
  calledOff?: 'aborted' | 'leaving';
  /** Whether the request's headers have been sent. */
  sent?: boolean;
  /** The request's body, if it is text that Chrome hands over. */
  body?: string;
  status?: number;
  /** Where a redirect points. */
  location?: string;
  /** The answer's JSON as text, if the watcher has asked for it. */
  json?: string;
  /** When the request finished, failed or was cancelled. */
  endedAt?: number;
  /** Chrome's word for how the network failed it. A request that the page calls off just ends. */
  error?: string;
  /** A service worker answered it. What that worker sent for it is a request of its own. */
  relayed?: true;
  /** It opened a connection of the kind that requests share, as those of HTTP/2 do. */
  openedShared?: true;
  /** It takes over from a request that was waiting before the last input, as a long poll does. */
  poll?: true;
}

/** A request, or its answer, that Chrome holds until it is told what to do. */
export interface Paused {
  requestId: string;
  networkId?: string;
  frameId: string;
  resourceType: string;
  request: {
    method: string;
    url: string;
    headers: Record<string, string>;
    hasPostData?: boolean;
    postData?: string;
    postDataEntries?: { bytes?: string }[];
  };
  responseStatusCode?: number;
  responseHeaders?: { name: string; value: string }[];
  responseErrorReason?: string;
}

/** The errors with which a request fails before it has a connection, as a blocked tracker's does. */
export const NEVER_CONNECTED =
  /NAME_?NOT_?RESOLVED|CONNECTION_?REFUSED|UNREACHABLE|BLOCKED_?BY_?(CLIENT|ADMIN)|CERT|TUNNEL|PROXY/i;
export const changesSite = (method: string) => !['GET', 'HEAD', 'OPTIONS'].includes(method);
export const isWaiting = ({ status, endedAt }: Outgoing) => status === undefined && !endedAt;
export const originOf = (url: string) => (URL.canParse(url) ? new URL(url).origin : '');
/** A request's URL without its query, which may hold a secret and differs from one poll to the next. */
export const addressOf = ({ url }: Pick<Outgoing, 'url'>) => url.replace(/[?#].*/, '');

type Described = Paused['request'] & Pick<Outgoing, 'kind'>;
type Answer = {
  status: number;
  protocol?: string;
  connectionId?: number;
  connectionReused?: boolean;
  fromServiceWorker?: boolean;
};
type Failure = { errorText: string; canceled?: boolean; blockedReason?: string; corsErrorStatus?: unknown };

/** The most requests to remember. Chrome never reports the end of some, such as those of a removed frame. */
const KEPT = 2000;
/** The errors that mean that an answer broke off. Any other error after an answer only keeps it from the page. */
const CUT_SHORT = /CONNECTION|INCOMPLETE|LENGTH_MISMATCH|HTTP2|QUIC|TIMED_OUT|NETWORK/;

/** Follows the requests of pawl's pages through DevTools' events. These come from two processes, in any order. */
export class Requests {
  readonly #byId = new Map<string, Outgoing>();
  readonly #open = new Set<Outgoing>();
  /** By origin, the connection that it last answered on. */
  readonly #connections = new Map<string, { id: number; isShared: boolean }>();
  #polls: Outgoing[] = [];
  /** When the tab last came to a new page, by `performance.now()`. */
  loadedAt = Number.NEGATIVE_INFINITY;

  /** The request of that id, which `request` describes if it is new. */
  note(id: string, request: Described): Outgoing {
    return this.#byId.get(id) ?? this.begin(id, request);
  }

  /** A request keeps its id through redirects, but each hop is a request of its own here. */
  begin(id: string, { method, url, kind, hasPostData, postData }: Described): Outgoing {
    const request: Outgoing = { method, url, kind, body: hasPostData ? postData : '', startedAt: performance.now() };
    const turn = this.#polls.findIndex((poll) => !isWaiting(poll) && addressOf(poll) === addressOf(request));
    if (turn >= 0 && changesSite(method)) {
      request.poll = true;
      this.#polls[turn] = request;
    }
    this.#forget(id);
    this.#byId.set(id, request);
    this.#open.add(request);
    const [oldest] = this.#byId.keys();
    if (oldest && this.#byId.size > KEPT) this.#forget(oldest);
    return request;
  }

  /** Whatever awaits its answer when an input is given was not caused by that input, and nor is what replaces it. */
  noteInput(): void {
    this.#polls = [...this.#open].filter((one) => changesSite(one.method) && isWaiting(one));
  }

  /** The requests that may have a connection to this origin. Under HTTP/2 one connection can serve several origins. */
  underWay(origin: string): Outgoing[] {
    const id = this.#connections.get(origin)?.id;
    const isAlike = (other: string) =>
      other === origin || (id !== undefined && this.#connections.get(other)?.id === id);
    return [...this.#open].filter(
      ({ url, endedAt, passage }) => !endedAt && passage !== 'held' && isAlike(originOf(url)),
    );
  }

  /** Whether requests to this origin may share one connection, as under HTTP/2 and HTTP/3. */
  mayShare(origin: string): boolean {
    return this.#connections.get(origin)?.isShared ?? origin.startsWith('https:');
  }

  /** The tab has left its page, and Chrome says no more of that page's requests. */
  leavePage(): void {
    this.loadedAt = performance.now();
    this.#open.clear();
  }

  answer(request: Outgoing, status: number): void {
    request.status ??= status;
    request.heardAt = performance.now();
    if (status >= 300 && status < 400) this.end(request);
  }

  end(request: Outgoing, error?: string): void {
    // The renderer's word is more exact than the one that a paused request has, and comes later.
    if (error && (!request.endedAt || request.error)) request.error = error;
    request.endedAt ??= performance.now();
    this.#open.delete(request);
  }

  callOff(request: Outgoing): void {
    // Chrome ends a page's requests only once the next page has been answered.
    const isNextPage = ({ kind, status, startedAt }: Outgoing) =>
      kind === 'page' && status !== undefined && startedAt > this.loadedAt;
    const isLeaving = request.startedAt < this.loadedAt || [...this.#open].some(isNextPage);
    request.calledOff ??= isLeaving ? 'leaving' : 'aborted';
    this.end(request);
  }

  hear({ method, params = {} }: CdpMessage): void {
    const request = this.#byId.get(params.requestId as string);
    if (!request) return;
    request.heardAt = performance.now();
    if (method === 'Network.requestWillBeSentExtraInfo') request.sent = true;
    if (method === 'Network.loadingFinished') this.end(request);
    if (method === 'Network.responseReceived') {
      const {
        status,
        protocol = '',
        connectionId: id,
        connectionReused,
        fromServiceWorker,
      } = params.response as Answer;
      const isShared = /^h[23]/.test(protocol);
      if (fromServiceWorker) request.relayed = true;
      else if (id) {
        this.#connections.set(originOf(request.url), { id, isShared });
        if (isShared && !connectionReused) request.openedShared = true;
      }
      this.answer(request, status);
    }
    if (method === 'Network.loadingFailed') {
      const { errorText, canceled, blockedReason, corsErrorStatus } = params as Failure;
      const byChrome = canceled || blockedReason || corsErrorStatus;
      const failed = request.status === undefined ? !byChrome : CUT_SHORT.test(errorText);
      this.end(request, failed ? errorText : undefined);
      if (canceled) this.callOff(request);
    }
  }

  #forget(id: string): void {
    const request = this.#byId.get(id);
    if (request) this.#open.delete(request);
    this.#byId.delete(id);
  }
}
