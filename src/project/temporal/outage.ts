import { isGrpcServiceError } from '@temporalio/client';
import { PawlError } from '../../protocol/errors.ts';

const GRPC = { cancelled: 1, unknown: 2, deadlineExceeded: 4, unavailable: 14 };
const OUTAGE_CODES = new Set(Object.values(GRPC));

/** Whether the server did not answer, so that the same call may work later. */
export function isOutage(error: unknown): boolean {
  return !(error instanceof PawlError) && codesOf(error).some((code) => OUTAGE_CODES.has(code));
}

/** Whether the connection was closed under the call, so that only a new one can serve. */
export function isDisconnection(error: unknown): boolean {
  return (
    !(error instanceof PawlError) && causesOf(error).some(({ message }) => message === 'Channel has been shut down')
  );
}

export const isUnreachable = (error: unknown) => codesOf(error).includes(GRPC.unavailable);

/** The errors that led to `error`, itself first. */
export function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

function codesOf(error: unknown): number[] {
  return causesOf(error).flatMap((cause) => (isGrpcServiceError(cause) ? [cause.code] : []));
}
