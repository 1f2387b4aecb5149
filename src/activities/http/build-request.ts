import { unescape as percentDecode } from 'node:querystring';
import type { ValueMap } from '../../protocol/value.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { asText } from '../value-text.ts';
import type { HttpInput } from './http-input.ts';
import { buildBody, urlEncode } from './request-body.ts';

export interface HttpRequest {
  method: string;
  url: URL;
  /** By lower-case name. */
  headers: Record<string, string>;
  body?: Buffer;
}

/** These describe the connection, which is not the step's to arrange. Requests copied from a browser have them. */
const IGNORED_HEADERS = ['connection', 'content-length', 'expect', 'keep-alive', 'transfer-encoding', 'upgrade'];

const invalid = (message: string) => new StepError(message, { code: 'permanent' });

/** A request that nothing on this side can refuse any more. */
export async function buildRequest(input: HttpInput, { cwd, once }: StepContext): Promise<HttpRequest> {
  const url = parseHttpUrl(input.url);
  if (!url) throw invalid(`${JSON.stringify(input.url)} is not a URL that starts with http:// or https://.`);
  const query = urlEncode(input.query ?? {});
  if (query) url.search = url.search ? `${url.search}&${query}` : query;

  const body = await buildBody(input, cwd);
  const headers: Record<string, string> = { accept: '*/*', 'user-agent': 'pawl' };
  if (body) headers['content-type'] = body.contentType;
  if (once) headers['idempotency-key'] = once.key;
  if (url.username || url.password) {
    headers.authorization = `Basic ${Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString('base64')}`;
  }
  Object.assign(headers, checkHeaders(input.headers ?? {}));
  // A multipart body cannot be read without the boundary in its own type.
  if (body?.contentType.startsWith('multipart/')) headers['content-type'] = body.contentType;

  return { method: input.method?.toUpperCase() ?? 'GET', url, headers, body: body?.bytes };
}

export function parseHttpUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** For messages. The query and the login are left out: a secret there is encoded, and so would not be masked. */
export const describeRequest = ({ method, url }: HttpRequest) => `${method} ${url.origin}${url.pathname}`;

function checkHeaders(given: ValueMap): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(given)) {
    if (value === null || IGNORED_HEADERS.includes(name.toLowerCase())) continue;
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw invalid(`${JSON.stringify(name)} is not a valid header name.`);
    const text = asText(value);
    if (/[\r\n]/.test(text)) throw invalid(`The header "${name}" holds a newline. Trim it, or send it in the body.`);
    if (/[^\t -~\u0080-\u{10ffff}]/u.test(text)) throw invalid(`The header "${name}" holds a control character.`);
    // Headers are written one byte a character, so this sends UTF-8.
    headers[name.toLowerCase()] = Buffer.from(text).toString('latin1');
  }
  return headers;
}
