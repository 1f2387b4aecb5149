import { isGrpcServiceError } from '@temporalio/client';
import { PawlError } from '../protocol/errors.ts';

const GRPC = { cancelled: 1, unknown: 2, deadlineExceeded: 4, unavailable: 14 };
const OUTAGE_CODES = new Set(Object.values(GRPC));

/** Whether the server did not answer, so that the same call may work later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof PawlError) return false;
  // A call that was under way when another one dropped the connection.
  const dropped = causesOf(error).some(({ message }) => message === 'Channel has been shut down');
  return dropped || codesOf(error).some((code) => OUTAGE_CODES.has(code));
}

export const isUnreachable = (error: unknown) => codesOf(error).includes(GRPC.unavailable);

/** The errors that led to `error`, itself first. */
function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

function codesOf(error: unknown): number[] {
  return causesOf(error).flatMap((cause) => (isGrpcServiceError(cause) ? [cause.code] : []));
}
