/** By RFC 9110, sending one of these twice comes to the same as sending it once. */
export const isIdempotentMethod = (method: string) =>
  ['GET', 'HEAD', 'OPTIONS', 'PUT', 'DELETE'].includes(method.toUpperCase());

/** A gateway gives these when it lost the answer of the server behind it, which may well have acted. */
export const GATEWAY_STATUSES = [502, 504];
