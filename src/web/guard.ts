import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

/** With any port, so that the console can be reached through a tunnel. No one else can own these names. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

/** Why a request is not from the console's own page or a program on this machine; undefined if it is. */
export function foreignness({ headers: { host = '', origin } }: IncomingMessage): string | undefined {
  // Another site can point its own name at this machine, but it cannot change the name that the browser sends.
  if (!OWN_HOST.test(host)) return 'The console answers only as 127.0.0.1 or localhost.';
  if (origin !== undefined && origin !== `http://${host}`) return 'The console answers only its own page.';
  return undefined;
}

export function showsToken(url: URL, token: string): boolean {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(url.searchParams.get('token') ?? ''), digest(token));
}

/** The page loads nothing from elsewhere, runs no inline script, cannot be framed, and tells no site its token. */
export const SAFETY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'strict-origin',
  'x-content-type-options': 'nosniff',
};
