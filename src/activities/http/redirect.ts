import { type HttpRequest, parseHttpUrl } from './build-request.ts';

const CREDENTIAL_HEADER = /^host$|auth|cookie|key|token|secret|password|session/;

export const onlyReads = ({ method }: HttpRequest) => method === 'GET' || method === 'HEAD';

/** The request that a reply redirects to, if it is one to follow. A request that changes something is never resent. */
export function redirectOf(request: HttpRequest, status: number, location: unknown): HttpRequest | undefined {
  // After a POST, only 302 and 303 mean "done, now look here". The others mean that it went to the wrong place.
  const followed = onlyReads(request) ? [301, 302, 303, 307, 308] : [302, 303];
  if (!followed.includes(status) || typeof location !== 'string') return undefined;
  const url = parseHttpUrl(location, request.url);
  if (!url) return undefined;

  const sameOrigin = url.origin === request.url.origin;
  const headers = Object.entries(request.headers).filter(
    ([name]) => name !== 'content-type' && name !== 'idempotency-key' && (sameOrigin || !CREDENTIAL_HEADER.test(name)),
  );
  return { method: onlyReads(request) ? request.method : 'GET', url, headers: Object.fromEntries(headers) };
}
