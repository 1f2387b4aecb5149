import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import type { ConsoleClient } from '../client/console/console-client.ts';
import { type ErrorCode, messageOf, PawlError } from '../protocol/errors.ts';
import { parseExactly } from '../protocol/exact-json.ts';
import { foreignness } from '../protocol/foreignness.ts';
import { MOMENTS } from '../protocol/step-visit.ts';
import { Access, carriesSecret } from './access.ts';
import { createApi, type Endpoint } from './api.ts';
import { withHeadStart } from './overview.ts';

const LOOPBACK = '127.0.0.1';
const USUAL_PORT = 8765;
const MAX_BODY_BYTES = 32 * 2 ** 20;
const STATUSES: Partial<Record<ErrorCode, number>> = { usage: 400, 'not-found': 404, internal: 500, environment: 503 };
const NO_TOKEN = 'Open the address that `pawl ui` prints: it holds the token.';
const EXPIRED_LINK =
  'This link was changed, or has expired with the `pawl ui` that made it. Open the file from the console.';

interface HttpResponse extends Content {
  status?: number;
  headers?: Record<string, string>;
}

export interface RunningConsole {
  /** The console's address, with the token. */
  url: string;
  /** Leads to `url`, once. It is for a browser's command line, which other users of the machine can read. */
  launchUrl: string;
  port: number;
  close(): Promise<void>;
}

/** Serves the console on `port`; without one on the usual port, or on any if that is taken. */
export async function serveConsole(client: ConsoleClient, port?: number): Promise<RunningConsole> {
  const token = client.token();
  const ticket = randomUUID();
  let launched = false;
  const assets = loadAssets();
  const api = createApi(client);
  const overview = withHeadStart(() => api.overview({}));
  const endpoints = new Map<string, Endpoint>(Object.entries({ ...api, overview: overview.read }));

  async function answer(request: IncomingMessage): Promise<HttpResponse> {
    const foreign = foreignness('The console', request.headers);
    if (foreign) return plainText(403, foreign);
    const url = new URL(request.url ?? '/', `http://${LOOPBACK}`);
    const [, route, name = ''] = url.pathname.split('/');
    // Scripts and styles are the same for everyone, and a module cannot pass the token on to those that it imports.
    const asset = route === 'assets' && name !== 'index.html' ? assets.get(name) : undefined;
    if (asset) return { ...asset, headers: { 'cache-control': 'max-age=31536000, immutable' } };
    if (route === 'launch' && !launched && carriesSecret(url, ticket)) {
      launched = true;
      return { ...plainText(303, ''), headers: { location: `/?token=${token}` } };
    }
    const page = route === '' && assets.get('index.html');
    // The page holds no data, and finds its key where it stored it on its first visit.
    if (page && url.search === '') return page;
    if (route === 'key' && access.hasToken(url)) return plainText(200, access.browserKey);
    const isAllowed = access.hasToken(url) || (route === 'api' ? access.hasPass(url) : !page && access.isSigned(url));
    if (!isAllowed) {
      const refusal = plainText(401, url.searchParams.has('signature') ? EXPIRED_LINK : NO_TOKEN);
      return { ...refusal, headers: { 'pawl-challenge': access.challenge } };
    }

    if (page) {
      // The page will ask for the overview first thing, so that is read while the browser loads the scripts.
      overview.begin();
      return page;
    }
    if (route !== 'api') await client.refuseIfTakenDown();
    const given = (key: string) => url.searchParams.get(key) ?? '';
    if (route === 'screenshot') return client.screenshot(given('run'), Number(given('visit')));
    if (route === 'picture') return client.picture(given('run'), given('step'), z.enum(MOMENTS).parse(given('moment')));
    if (route === 'items.csv') {
      const csv = await client.itemsCsv(given('run'), z.enum([',', ';']).parse(given('delimiter')));
      return download({ name: `${given('run').replace(/[^\p{L}\p{N}-]+/gu, '-')}.csv`, body: Buffer.from(csv) });
    }
    if (route === 'practice') {
      const location = await client.practicePage(given('run'));
      return location
        ? { ...plainText(303, ''), headers: { location } }
        : plainText(410, 'The practice sites have been emptied since that run.');
    }
    if (route === 'marked') {
      return client.markedPage(await client.waitingItem(given('run'), given('item')), Number(given('change')));
    }
    if (route === 'attachment') {
      const item = await client.waitingItem(given('run'), given('item'));
      return download(await client.shownFile(item, Number(given('file'))));
    }
    const endpoint = route === 'api' && request.method === 'POST' && endpoints.get(name);
    if (!endpoint) return plainText(404, 'The console has no such page.');
    return json(200, await endpoint(await readJson(request)));
  }

  const server = createServer(async (request, response) => {
    const { status = 200, type, body, headers } = await answer(request).catch(failure);
    response
      .writeHead(status, { ...SAFETY_HEADERS, 'content-type': type, 'cache-control': 'no-store', ...headers })
      .end(body);
  });
  const bound = await listen(server, port);
  const access = new Access(token, bound.port);
  const origin = `http://${bound.address}:${bound.port}`;
  return {
    url: `${origin}/?token=${token}`,
    launchUrl: `${origin}/launch?token=${ticket}`,
    port: bound.port,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function listen(server: Server, port: number | undefined): Promise<AddressInfo> {
  try {
    await once(server.listen(port ?? USUAL_PORT, LOOPBACK), 'listening');
    return server.address() as AddressInfo;
  } catch (cause) {
    if (port === undefined) return listen(server, 0);
    const why = (cause as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'it is in use' : messageOf(cause);
    throw new PawlError('environment', `Cannot listen on port ${port}: ${why}. Choose another with -p.`, { cause });
  }
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new PawlError('usage', `A request may hold ${MAX_BODY_BYTES / 2 ** 20} MB at most.`);
  try {
    return parseExactly(Buffer.concat(chunks).toString());
  } catch (cause) {
    throw new PawlError('usage', `The request is not JSON: ${messageOf(cause)}`, { cause });
  }
}

function failure(error: unknown): HttpResponse {
  if (error instanceof z.ZodError) return failure(new PawlError('usage', z.prettifyError(error)));
  const code = error instanceof PawlError ? error.code : 'internal';
  return json(STATUSES[code] ?? 409, { code, message: messageOf(error) });
}

function json(status: number, value: unknown): HttpResponse {
  return { status, type: 'application/json', body: JSON.stringify(value ?? null) };
}

/** A model may have written the file, so it is never shown as a page of the console. */
function download({ name, body }: { name: string; body: Buffer }): HttpResponse {
  const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(name).replaceAll("'", '%27')}`;
  return { type: 'application/octet-stream', body, headers: { 'content-disposition': disposition } };
}

function plainText(status: number, body: string): HttpResponse {
  return { status, type: 'text/plain; charset=utf-8', body };
}

/** The page loads nothing from elsewhere, runs no inline script, cannot be framed, and tells no site its token. */
const SAFETY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'strict-origin',
  'x-content-type-options': 'nosniff',
};

interface Content {
  type: string;
  body: string | Buffer;
}

/** Where `scripts/build-console.js` puts the page, whether this code runs from `src/` or from `dist/`. */
const FOLDER = fileURLToPath(new URL('../../dist/web/assets', import.meta.url));

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** The page's files by name. Read once, so that no request names a path and no rebuild mixes two versions. */
function loadAssets(): Map<string, Content> {
  if (!existsSync(join(FOLDER, 'index.html'))) {
    throw new PawlError('environment', "The console's page is not built. Run `npm run build` in pawl's folder.");
  }
  const files = readdirSync(FOLDER).flatMap((name): [string, Content][] => {
    const type = TYPES[extname(name)];
    return type ? [[name, { type, body: readFileSync(join(FOLDER, name)) }]] : [];
  });
  return new Map(files);
}
