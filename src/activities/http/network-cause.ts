import { messageOf } from '../../protocol/errors.ts';

const DROPPED = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH'];
const TIMED_OUT = 'the connection timed out';
const UNREACHABLE = 'the host cannot be reached. Check the network';

const BEFORE_CONNECTION =
  /^UND_ERR_(CONNECT_TIMEOUT|PRX_TLS|INVALID_ARG)$|CERT|_SIGNATURE$|WRONG_VERSION_NUMBER|HANDSHAKE/;
/** Node gives the first the code of any dropped connection, and undici gives the second that of an abort. */
const BEFORE_TLS = /before secure TLS connection was established|^Proxy response \(\d+\) !== 200 when HTTP Tunneling/;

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

/** The proxy opened no tunnel, so nothing went through it. */
export class NoTunnelError extends Error {
  constructor(cause: unknown) {
    super(networkCause(cause), { cause });
  }
}

/** Only what can arise before a connection is open proves that a request never left. Any other error leaves that open. */
export function provesUnsent(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.length > 0 && error.errors.every(provesUnsent);
  if (!(error instanceof Error)) return false;
  const { syscall, message }: NodeJS.ErrnoException = error;
  if (error instanceof NoTunnelError || syscall === 'connect' || syscall === 'getaddrinfo') return true;
  return BEFORE_CONNECTION.test(codeOf(error)) || BEFORE_TLS.test(message);
}

/** Why a request got no whole reply, in words. */
export function networkCause(error: unknown): string {
  const code = codeOf(error);
  if (isDropped(error)) return 'the connection was closed before the reply was complete';
  if (/CERT|TLS|SSL|SIGNATURE/.test(code) && !CAUSES[code]) return `TLS failed: ${messageOf(error).trim()} (${code})`;
  // An error for several addresses at once has a code but no message.
  return CAUSES[code] ?? (messageOf(error).replace(/\.$/, '') || code);
}
