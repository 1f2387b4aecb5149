import { messageOf } from '../../protocol/errors.ts';

const DROPPED = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH'];
const TIMED_OUT = 'the connection timed out';
const UNREACHABLE = 'the host cannot be reached. Check the network';

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused. Check that the server is up, and the port',
  ENOTFOUND: 'the host name was not found. Check its spelling, and the network',
  EAI_AGAIN: 'the host name could not be looked up. Check the network',
  EHOSTUNREACH: UNREACHABLE,
  ENETUNREACH: UNREACHABLE,
  ETIMEDOUT: TIMED_OUT,
  UND_ERR_CONNECT_TIMEOUT: TIMED_OUT,
  ERR_SSL_WRONG_VERSION_NUMBER: 'the server does not speak TLS. Try http://',
};

const codeOf = (error: unknown) => String((error as NodeJS.ErrnoException | undefined)?.code);

export const isDropped = (error: unknown) => DROPPED.includes(codeOf(error));

/** Why a request got no whole reply, in words. */
export function networkCause(error: unknown): string {
  const code = codeOf(error);
  if (isDropped(error)) return 'the connection was closed before the reply was complete';
  if (/CERT|TLS|SSL|SIGNATURE/.test(code) && !CAUSES[code]) return `TLS failed: ${messageOf(error).trim()} (${code})`;
  // An error for several addresses at once has a code but no message.
  return CAUSES[code] ?? (messageOf(error).replace(/\.$/, '') || code);
}
