import type { StepError } from '../step-runner.ts';
import { isDropped } from './network-cause.ts';
import type { ReplyValue } from './reply.ts';

const MAX_ATTEMPTS = 4;
const FIRST_DELAY_MS = 250;
/** A server that asks for a longer pause gets no early request; the step fails instead. */
const MAX_RETRY_AFTER_MS = 60_000;

/** Milliseconds to wait before a failed GET is sent again; undefined if it should not be. */
export function retryDelay({ failure, cause }: StepError, attempt: number): number | undefined {
  const { status = 0 } = failure;
  if (attempt >= MAX_ATTEMPTS || !(status === 429 || status >= 500 || isDropped(cause))) return undefined;
  const asked = parseRetryAfter(String((failure.value as ReplyValue | undefined)?.headers['retry-after'] ?? ''));
  return asked > MAX_RETRY_AFTER_MS ? undefined : Math.max(asked, FIRST_DELAY_MS * 2 ** (attempt - 1));
}

function parseRetryAfter(header: string): number {
  return (/^[\d.]+$/.test(header.trim()) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}
