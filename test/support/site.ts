import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  html?: string;
  body?: string | Buffer;
}

export interface Visit {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: string;
  /** The body parsed, if it is JSON. */
  json: any;
  /** Answers a request that was held. */
  reply(reply?: Reply): void;
  /** Cuts the connection without an answer. */
  drop(): void;
}

/** `'hold'` leaves the request unanswered until the test calls `visit.reply()` or `visit.drop()`. */
type Answer = Reply | 'hold';
export type Handler = Answer | ((visit: Visit) => Answer | Promise<Answer>);

/**
 * A loopback web site that records what it is sent. A route is `'/path'` or `'POST /path'`, and may end in `*`.
 * The route that was added last wins; without one the answer is 404.
 */
export async function startSite(handlers: Record<string, Handler> = {}) {
  const routes = Object.entries(handlers);
  const visits: Visit[] = [];
  const events = new EventEmitter().setMaxListeners(0);

  const server = createServer(async (request, response) => {
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const url = new URL(request.url!, 'http://site');
    const visit: Visit = {
      method: request.method!,
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      headers: request.headers,
      body: bytes.toString(),
      json: parseJson(bytes.toString()),
      reply: (reply = {}) => send(response, reply),
      drop: () => request.socket.destroy(),
    };
    visits.push(visit);
    events.emit('visit');
    const handler = routes.findLast(([route]) => matches(route, visit))?.[1] ?? { status: 404 };
    const answer = typeof handler === 'function' ? await handler(visit) : handler;
    if (answer !== 'hold') visit.reply(answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const received = (route = '*') => visits.filter((visit) => matches(route, visit));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    on: (route: string, handler: Handler) => void routes.push([route, handler]),
    /** The requests so far, oldest first. */
    received,
    /** The `nth` request to `route`, counted from 1, as soon as it has arrived. */
    async arrived(route: string, nth = 1): Promise<Visit> {
      while (received(route).length < nth) await once(events, 'visit');
      return received(route)[nth - 1]!;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

export type Site = Awaited<ReturnType<typeof startSite>>;

function matches(route: string, visit: Visit): boolean {
  const [path, method = visit.method] = route.split(' ').reverse() as [string, string?];
  return (
    method === visit.method && (path.endsWith('*') ? visit.path.startsWith(path.slice(0, -1)) : visit.path === path)
  );
}

function send(response: ServerResponse, { status = 200, headers, json, html, body }: Reply): void {
  if (response.headersSent) return;
  const type = json !== undefined ? 'application/json' : html !== undefined ? 'text/html' : 'text/plain';
  response.setHeader('content-type', `${type}; charset=utf-8`);
  response.writeHead(status, headers).end(json !== undefined ? JSON.stringify(json) : (html ?? body));
}

export function parseJson(text: string): any {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
