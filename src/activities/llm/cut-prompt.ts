import { randomUUID } from 'node:crypto';
import type { WireMessage } from './reasoning-echo.ts';

/* Ollama and its kind drop what does not fit their context, and say nothing. Only their count of tokens shows it. */

export interface Count {
  /** The prompt's tokens, as the endpoint counted them. */
  counted: number;
  /** The fewest that any tokenizer makes of its messages. */
  least: number;
}

/** Tokenizers split text at these places before they merge any of it, and the longest tokens are about this long. */
const PIECE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,4}|[^\s\p{L}\p{N}]?[\p{L}\p{M}]{1,24}|\p{N}+|[^\s\p{L}\p{N}]+/gu;
/** Allows for a tokenizer that has whole phrases. */
const MARGIN = 0.8;
/** No context is smaller. */
const SMALLEST_CONTEXT = 500;
/** Some gateways give a token or two in place of a count. */
const SMALLEST_COUNT = 16;

/** Templates differ in what they show of a reply that calls tools, so it counts as nothing. */
export function leastTokens(messages: readonly WireMessage[]): number {
  let pieces = 0;
  for (const message of messages) {
    if (typeof message.content !== 'string' || (message.role === 'assistant' && message.tool_calls)) continue;
    pieces += message.content.match(PIECE)?.length ?? 0;
  }
  return Math.floor(pieces * MARGIN);
}

/**
 * Whether the endpoint counted fewer tokens than the whole prompt has.
 * @param earlier The count of a request to which this one only adds.
 */
export function isTooFew({ counted, least }: Count, earlier?: Count): boolean {
  const needed = Math.max(least, earlier ? earlier.counted + least - earlier.least : 0);
  return counted >= SMALLEST_COUNT && needed >= SMALLEST_CONTEXT && counted < needed;
}

/** A context's size is a round number. A cut prompt has from one token less than that, or than half, to three more. */
export const isRound = ({ counted }: Count) =>
  counted >= SMALLEST_CONTEXT && [512, 1000].some((round) => (counted + 1) % round <= 4);

/**
 * Tells a cut from an endpoint that only counts low. Text that is added to a part that was dropped leaves the count as
 * it was. That text is new each time and begins its message, since some endpoints count only what they have not cached.
 *
 * @param recount Asks the endpoint for its count of other messages.
 */
export async function confirmCut(
  messages: readonly WireMessage[],
  { counted }: Count,
  recount: (messages: WireMessage[]) => Promise<number>,
): Promise<boolean> {
  const inputs = messages.filter(({ role }) => role === 'user' || role === 'tool');
  // Endpoints drop the oldest messages, but some spare the first.
  for (const dropped of inputs.slice(0, 2)) {
    const longer = messages.map((message) =>
      message === dropped ? { ...message, content: `${randomUUID()} ${message.content}` } : message,
    );
    if ((await recount(longer)) !== counted) continue;
    // Some gateways give every prompt the same count.
    return (await recount([{ role: 'user', content: 'Hi' }])) !== counted;
  }
  return false;
}
