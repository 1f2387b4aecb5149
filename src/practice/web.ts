import { readFile } from 'node:fs/promises';
import type { IncomingHttpHeaders, IncomingMessage, RequestListener } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { ZodError, z } from 'zod';

export interface Request {
  url: URL;
  headers: IncomingHttpHeaders;
  /** What the route's groups matched. */
  params: string[];
  body: Buffer;
}

export interface SiteResponse {
  status: number;
  headers: Record<string, string>;
  body?: string | Buffer;
}

export type Handler = (request: Request) => SiteResponse | Promise<SiteResponse>;

/** Handlers by a pattern for the method and path, such as `GET /papers/(.+)`. The first match answers. */
export type Routes = Record<string, Handler>;

export const content = (type: string, body: string | Buffer, status = 200): SiteResponse => ({
  status,
  headers: { 'content-type': type },
  body,
});
export const json = (value: unknown, status = 200) => content('application/json', JSON.stringify(value), status);
export const page = ({ markup }: Html, status = 200) => content('text/html; charset=utf-8', markup, status);
export const redirect = (location: string): SiteResponse => ({ status: 302, headers: { location } });
export const notFound = () => page(layout('Not found', html`<main><h1>This page does not exist</h1></main>`), 404);

export const parseBody = <Schema extends z.ZodType>(schema: Schema, { body }: Request) =>
  schema.parse(JSON.parse(body.toString()));

const ASSETS = new URL('../../dist/practice/assets/', import.meta.url);

const assetRoute: Routes = {
  'GET /assets/(\\w+)\\.(js|css)': async ({ params: [name, extension] }) => ({
    status: 200,
    headers: {
      'content-type': `text/${extension === 'js' ? 'javascript' : 'css'}; charset=utf-8`,
      'cache-control': 'max-age=600',
    },
    body: await readFile(new URL(`${name}.${extension}`, ASSETS)),
  }),
};

/** @param pause Awaited ahead of every answer. */
export function listener(routes: Routes, pause?: () => Promise<void>): RequestListener {
  const table = Object.entries({ ...assetRoute, ...routes }).map(([pattern, handler]) => ({
    pattern: new RegExp(`^${pattern}$`),
    handler,
  }));

  async function answer(incoming: IncomingMessage): Promise<SiteResponse> {
    const url = new URL(incoming.url ?? '/', `http://127.0.0.1:${incoming.socket.localPort}`);
    const body = await buffer(incoming);
    await pause?.();
    for (const { pattern, handler } of table) {
      const match = pattern.exec(`${incoming.method} ${url.pathname}`);
      if (match) return handler({ url, headers: incoming.headers, params: match.slice(1), body });
    }
    return notFound();
  }

  return async (incoming, response) => {
    const { status, headers, body } = await answer(incoming).catch(errorReply);
    response.writeHead(status, { 'cache-control': 'no-store', ...headers }).end(body);
  };
}

function errorReply(error: unknown): SiteResponse {
  if (error instanceof ZodError) return json({ error: z.prettifyError(error) }, 400);
  return json({ error: String(error) }, error instanceof SyntaxError ? 400 : 500);
}

/** Where each site listens, such as `http://127.0.0.1:41000`. */
export type Origins = Record<'index' | 'huggingface' | 'x' | 'linkedin' | 'model', string>;

/** Text that is already markup. */
export class Html {
  constructor(readonly markup: string) {}
}

type Part = Html | string | number | false | undefined | Part[];

/** Escapes every part that is not itself `Html`. */
export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(strings.reduce((markup, text, index) => markup + render(parts[index - 1]) + text));
}

function render(part: Part): string {
  if (part instanceof Html) return part.markup;
  if (Array.isArray(part)) return part.map(render).join('');
  if (part === false || part === undefined) return '';
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param bundle The name of the script and style sheet that bring the page to life. */
export function layout(title: string, body: Html, bundle?: 'x' | 'linkedin'): Html {
  return html`<!doctype html>
    <meta charset="utf-8">
    <title>${title}</title>
    <link rel="icon" href="data:,">
    <link rel="stylesheet" href="/assets/common.css">
    ${bundle && html`<link rel="stylesheet" href="/assets/${bundle}.css"><script defer src="/assets/${bundle}.js"></script>`}
    <div class="banner">A pawl practice site. Everything here is made up and stays on this computer.</div>
    ${body}`;
}
