import type { Doubt } from '../../plan/step-outcome.ts';
import { GATEWAY_STATUSES } from '../../protocol/http.ts';
import type { Command } from './command.ts';
import type { ProgramOutcome } from './run-program.ts';

/** A broken HTTP/2 connection, a body cut short, an empty reply, a failure to send or to receive, a broken stream. */
const NO_WHOLE_ANSWER = [16, 18, 52, 55, 56, 92, 95];
const TIMED_OUT = 28;
const BAD_STATUS = 22;

/**
 * Why a program that failed may have acted, if it failed as curl does when it loses an answer. Other programs give
 * such a failure the same exit code as any other.
 */
export function curlDoubt(
  { program, args }: Pick<Command, 'program' | 'args'>,
  { exitCode, stderr }: ProgramOutcome,
): Doubt | undefined {
  const complaint = stderr.split('\n').findLast((line) => line.includes(`curl: (${exitCode})`));
  // With `--silent` it does not complain.
  const isCurl = complaint !== undefined || [program, ...args].some((word) => /\bcurl\b/.test(word));
  if (!isCurl || exitCode === null) return undefined;
  if (exitCode === TIMED_OUT) return 'timeout';
  const status = exitCode === BAD_STATUS ? Number(complaint?.match(/error: (\d{3})/)?.[1]) : 0;
  return NO_WHOLE_ANSWER.includes(exitCode) || GATEWAY_STATUSES.includes(status) ? 'lost' : undefined;
}
