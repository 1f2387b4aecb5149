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
const FILLER = ' and so on'.repeat(20);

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
 * The fewest tokens that the whole prompt has, if the endpoint counted fewer.
 * @param earlier The count of a request to which this one only adds.
 */
export function uncutTokens({ counted, least }: Count, earlier?: Count): number | undefined {
  const needed = Math.max(least, earlier ? earlier.counted + least - earlier.least : 0);
  return counted >= SMALLEST_COUNT && needed >= SMALLEST_CONTEXT && counted < needed ? needed : undefined;
}

/** A prompt that was cut only a little fills the context, whose size is a round number. So may a whole one, by chance. */
export const mayFillContext = ({ counted }: Count) =>
  counted >= SMALLEST_CONTEXT && [512, 1000].some((round) => (counted + 1) % round <= 1);

/** The same messages and a little more. An endpoint that counts no more for them is at its limit. */
export const lengthened = (messages: readonly WireMessage[]): WireMessage[] =>
  messages.map((message, index) =>
    index === messages.length - 1 ? { ...message, content: `${message.content}${FILLER}` } : message,
  );
