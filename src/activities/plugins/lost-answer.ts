import { GATEWAY_STATUSES } from '../../protocol/http.ts';

const LOST_CODES = [
  'ECONNRESET',
  'ECONNABORTED',
  'EPIPE',
  'ETIMEDOUT',
  'UND_ERR_SOCKET',
  'UND_ERR_HEADERS_TIMEOUT',
  'UND_ERR_BODY_TIMEOUT',
];
/** An error may be its own cause. */
const MOST_CAUSES = 10;

/** What Node and the usual HTTP clients put on an error. */
interface RequestError extends NodeJS.ErrnoException {
  status?: number;
  statusCode?: number;
  response?: { status?: number; statusCode?: number };
}

/** Whether a plugin's error, or one of its causes, tells of a request that went out and got no whole answer. */
export function isLostAnswer(thrown: unknown): boolean {
  let error = thrown;
  for (let depth = 0; depth < MOST_CAUSES && error instanceof Error; depth++, error = error.cause) {
    const { name, code = '', syscall, status, statusCode, response }: RequestError = error;
    if (name === 'TimeoutError' || (LOST_CODES.includes(code) && syscall !== 'connect')) return true;
    const statuses = [status, statusCode, response?.status, response?.statusCode];
    if (GATEWAY_STATUSES.some((gateway) => statuses.includes(gateway))) return true;
  }
  return false;
}
