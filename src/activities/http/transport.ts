import type { LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import type { Dispatcher } from 'undici';
import { NoTunnelError } from './network-cause.ts';
import type { HttpRequest } from './request.ts';

type Undici = Pick<typeof import('undici'), 'Agent' | 'Pool' | 'ProxyAgent'>;

/** The step's own timeout is the only one, once a connection is open. */
export const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

/** Kept-alive connections, by proxy. */
const sharedDispatchers = new Map<string | undefined, Dispatcher>();

interface Options {
  /** Use new connections: on one that was kept alive, a failure cannot tell whether the request arrived. */
  fresh: boolean;
  /** Connect only to these, unless it is through a proxy. */
  addresses?: LookupAddress[];
}

/** Sends one step's requests. */
export class Transport {
  readonly #dispatchers: Map<string | undefined, Dispatcher>;
  readonly #undici: Undici;
  readonly #lookup: LookupFunction | undefined;

  private constructor(undici: Undici, { fresh, addresses }: Options) {
    this.#undici = undici;
    this.#lookup = addresses && lookupOf(addresses);
    this.#dispatchers = fresh || addresses ? new Map() : sharedDispatchers;
  }

  static async open(options: Options): Promise<Transport> {
    return new Transport(await import('undici'), options);
  }

  send(request: HttpRequest, proxy: URL | undefined, signal: AbortSignal): Promise<Dispatcher.ResponseData> {
    const { url, method, headers, body } = request;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      // undici holds back an abort until it has connected.
      const onAbort = () => reject(signal.reason);
      signal.addEventListener('abort', onAbort);
      const path = url.pathname + url.search;
      this.#dispatcherFor(proxy)
        .request({
          origin: url.origin,
          path,
          method: method as Dispatcher.HttpMethod,
          headers,
          body,
          signal,
          ...NO_TIMEOUTS,
        })
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', onAbort));
    });
  }

  async close(): Promise<void> {
    if (this.#dispatchers === sharedDispatchers) return;
    await Promise.all([...this.#dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  #dispatcherFor(proxy: URL | undefined): Dispatcher {
    const dispatcher =
      this.#dispatchers.get(proxy?.href) ??
      (proxy
        ? proxyAgent(this.#undici, proxy)
        : new this.#undici.Agent({ autoSelectFamily: true, connect: { lookup: this.#lookup } }));
    this.#dispatchers.set(proxy?.href, dispatcher);
    return dispatcher;
  }
}

function lookupOf(addresses: LookupAddress[]): LookupFunction {
  return (hostname, _, found) => {
    const unknown = Object.assign(new Error(`${hostname} was not found`), {
      code: 'ENOTFOUND',
      syscall: 'getaddrinfo',
    });
    process.nextTick(found, addresses.length > 0 ? null : unknown, addresses);
  };
}

export function proxyAgent({ Pool, ProxyAgent }: Undici, proxy: URL): Dispatcher {
  // When a proxy hangs up on CONNECT, undici reconnects without end unless the error loses its socket code.
  const clientFactory = (origin: URL, options: object) => {
    const pool = new Pool(origin, options);
    const openTunnel = pool.connect.bind(pool);
    const connect = (tunnel: Dispatcher.ConnectOptions) =>
      openTunnel(tunnel).catch((cause) => Promise.reject(new NoTunnelError(cause)));
    return Object.assign(pool, { connect });
  };
  return new ProxyAgent({ uri: proxy.href, proxyTunnel: false, clientFactory });
}
