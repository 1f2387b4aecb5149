import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import mime from 'mime';
import { z } from 'zod';
import { guardedPathSchema, parsingKeys, urlText } from '../../formats/native/schema/evaluated.ts';
import type { GuardedPath } from '../../plan/guarded-path.ts';
import type { ValueMap } from '../../protocol/value.ts';
import { fileFailure, resolveFile } from '../files/file-failure.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { asText, valueSchema } from '../value-text.ts';

const entries = z.record(z.string(), valueSchema).nullish();
const status = z.int().min(100).max(599);

export const httpSchema = z.object({
  url: urlText,
  method: z
    .string()
    .regex(/^(?!connect$)[a-z-]+$/i, 'Expected an HTTP method such as GET or POST')
    .nullish(),
  query: entries,
  headers: entries,
  json: valueSchema.optional(),
  body: z.string('Expected text; send other values with "json"').optional(),
  bodyFile: guardedPathSchema.optional(),
  form: z.record(z.string(), valueSchema).optional(),
  formFiles: z.record(z.string(), guardedPathSchema).optional(),
  saveTo: guardedPathSchema.optional(),
  ...parsingKeys,
  expect: z
    .object({ status: z.union([status, z.array(status).min(1)]).nullish(), contentType: z.string().nullish() })
    .nullish(),
});

export type HttpInput = z.output<typeof httpSchema>;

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

/** Builds the request whole, so that all that can fail before it is sent fails here. */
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

/** Names a request in a message. Its query and login are left out: an encoded secret would not be masked. */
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

/** Files are read whole beforehand, so that none can fail once a part of the request is out. */
interface RequestBody {
  bytes: Buffer;
  contentType: string;
}

async function buildBody(input: HttpInput, cwd: string): Promise<RequestBody | undefined> {
  const { json, body, bodyFile, form, formFiles = {} } = input;
  const hasFiles = Object.keys(formFiles).length > 0;
  const given = Object.entries({ json, body, bodyFile, form: hasFiles ? formFiles : form })
    .filter(([, value]) => value !== undefined)
    .map(([name]) => `"${name}"`);
  if (given.length > 1) {
    throw new StepError(`A request has one body, but ${given.join(' and ')} are given.`, { code: 'permanent' });
  }
  if (given.length > 0 && !input.method) {
    throw new StepError(`${given[0]} needs a method, since the default is GET. Add "method": "POST" or another.`, {
      code: 'permanent',
    });
  }

  if (json !== undefined) return textBody(JSON.stringify(json), 'application/json');
  if (body !== undefined) return textBody(body, 'text/plain; charset=utf-8');
  if (bodyFile) return fileBody(bodyFile, cwd);
  if (hasFiles) return multipartBody(form ?? {}, formFiles, cwd);
  return form && textBody(urlEncode(form), 'application/x-www-form-urlencoded');
}

/** A space becomes %20, which every server reads as one; not all do so with a plus. */
const urlEncode = (fields: ValueMap) => String(new URLSearchParams(toPairs(fields))).replaceAll('+', '%20');

/** A list repeats its name, and null is left out. */
function toPairs(fields: ValueMap): [string, string][] {
  return Object.entries(fields).flatMap(([name, value]) =>
    (Array.isArray(value) ? value : [value])
      .filter((item) => item !== null)
      .map((item): [string, string] => [name, asText(item)]),
  );
}

const textBody = (text: string, contentType: string) => ({ bytes: Buffer.from(text), contentType });

async function fileBody(guarded: GuardedPath, cwd: string): Promise<RequestBody> {
  const path = resolveFile('read', guarded, cwd);
  const bytes = await readFile(path).catch((error) => Promise.reject(fileFailure('read', path, error)));
  return { bytes, contentType: mime.getType(path) ?? 'application/octet-stream' };
}

/** Written out here because FormData rewrites the line endings of text fields. */
async function multipartBody(form: ValueMap, files: Record<string, GuardedPath>, cwd: string): Promise<RequestBody> {
  const boundary = `pawl-${randomUUID()}`;
  const quote = (name: string) => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const opening = (name: string) => `--${boundary}\r\nContent-Disposition: form-data; name=${quote(name)}`;

  const parts = toPairs(form).map(([name, text]): Buffer => Buffer.from(`${opening(name)}\r\n\r\n${text}\r\n`));
  for (const [name, file] of Object.entries(files)) {
    const { bytes, contentType } = await fileBody(file, cwd);
    const head = `${opening(name)}; filename=${quote(basename(file.path))}\r\nContent-Type: ${contentType}\r\n\r\n`;
    parts.push(Buffer.from(head), bytes, Buffer.from('\r\n'));
  }
  parts.push(Buffer.from(`--${boundary}--\r\n`));
  return { bytes: Buffer.concat(parts), contentType: `multipart/form-data; boundary=${boundary}` };
}

const CREDENTIAL_HEADER = /^host$|auth|cookie|key|token|secret|password|session/;

/** What shows who sent a request, for a GET of another URL. Nothing, unless that is on the same origin. */
export function credentialsFor(url: string, sender: HttpInput): Partial<HttpInput> {
  const [from, to] = [parseHttpUrl(sender.url), parseHttpUrl(url)];
  if (!from || from.origin !== to?.origin) return {};
  if (!to.username) Object.assign(to, { username: from.username, password: from.password });
  const headers = Object.entries(sender.headers ?? {}).filter(([name]) => !/^(content-|if-|idempotency-)/i.test(name));
  const query = [...from.searchParams, ...Object.entries(sender.query ?? {})].filter(
    ([name]) => CREDENTIAL_HEADER.test(name.toLowerCase()) && !to.searchParams.has(name),
  );
  return { url: to.href, headers: Object.fromEntries(headers), query: Object.fromEntries(query) };
}

export const onlyReads = ({ method }: HttpRequest) => method === 'GET' || method === 'HEAD';

/** The request that a reply redirects to, if it is one to follow. A request that changes something is never resent. */
export function redirectOf(
  request: HttpRequest,
  status: number,
  location: unknown,
  planVersion?: number,
): HttpRequest | undefined {
  // Only a 303, or a 302 after a POST, means "done, now look here". The others mean that it went to the wrong place.
  const takes302 = request.method === 'POST' || planVersion === 1;
  const followed = onlyReads(request) ? [301, 302, 303, 307, 308] : takes302 ? [302, 303] : [303];
  if (!followed.includes(status) || typeof location !== 'string') return undefined;
  const url = parseHttpUrl(location, request.url);
  if (!url) return undefined;

  const sameOrigin = url.origin === request.url.origin;
  const headers = Object.entries(request.headers).filter(
    ([name]) => name !== 'content-type' && name !== 'idempotency-key' && (sameOrigin || !CREDENTIAL_HEADER.test(name)),
  );
  return { method: onlyReads(request) ? request.method : 'GET', url, headers: Object.fromEntries(headers) };
}
