import type { ErrorCode } from '../protocol/errors.ts';
import type { RunRecord } from '../protocol/run.ts';

/** A command that ends badly without throwing sets `process.exitCode` to one of these. */
export const EXIT = { success: 0, failed: 1, usage: 2, partial: 3 } as const;

export function exitStatusOfError(code: ErrorCode | 'internal'): number {
  return code === 'usage' || code === 'invalid-definition' ? EXIT.usage : EXIT.failed;
}

export function exitStatusOfRun(record: RunRecord): number {
  return record.reason === 'stopped' ? EXIT.partial : EXIT[record.status];
}
