import type { ErrorCode } from '../protocol/errors.ts';
import type { RunRecord } from '../protocol/run.ts';

/** A command that ends badly without throwing sets `process.exitCode` to one of these. */
export const EXIT = { success: 0, failed: 1, usage: 2, partial: 3 } as const;

const WRONG_CALLS: ErrorCode[] = ['usage', 'not-found', 'invalid-definition'];

export function exitStatusOfError(code: ErrorCode): number {
  return WRONG_CALLS.includes(code) ? EXIT.usage : EXIT.failed;
}

export function exitStatusOfRun(record: RunRecord): number {
  return record.reason === 'stopped' ? EXIT.partial : EXIT[record.status];
}
