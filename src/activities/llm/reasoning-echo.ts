import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import type { Value, ValueMap } from '../../protocol/value.ts';

/* What an endpoint sent beside a reply, and wants back with it. */

export type Echo = {
  reasoning_content?: string;
  reasoning_details?: Value;
  /** Of a reply that came through the Responses API: its items of reasoning, and whether its text was final. */
  responses?: { author: string; items: ValueMap[]; phase?: string };
};

/** A message as chat completions spell it, with the echo of a model's own. */
export type WireMessage = ChatCompletionMessageParam & Echo;

export const isFromResponses = ({ responses }: WireMessage, author: string) => responses?.author === author;

export const hasReasoning = ({ reasoning_content, reasoning_details, responses }: WireMessage) =>
  Boolean(reasoning_content || reasoning_details || responses?.items.length);

/** A reply lacks the field if another model wrote it, or if it was stored without. */
export const needsEmptyReasoning = (messages: WireMessage[]) =>
  messages.some(({ role, reasoning_content }) => role === 'assistant' && reasoning_content === undefined);

/** DeepSeek refuses a reply that comes back without `reasoning_content`, and Groq one that comes with it. */
export function chatMessages(messages: WireMessage[], reasoning: 'as-given' | 'always' | 'never'): WireMessage[] {
  return messages.map(({ responses, ...message }) => {
    if (message.role !== 'assistant' || reasoning === 'as-given') return message;
    if (reasoning === 'always') return { reasoning_content: '', ...message };
    return { ...message, reasoning_content: undefined, reasoning_details: undefined };
  });
}
