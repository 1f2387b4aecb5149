import { z } from 'zod';
import type { WrittenCall } from '../../protocol/agent-plugins.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import { asText } from '../value-text.ts';

/** What a model sent back, with any reasoning removed. */
export interface ModelReply {
  text: string;
  /** The text with its outer spaces, which matter when it continues a reply that was cut off. */
  untrimmed: string;
  reasoned: boolean;
  thinking: string;
  calls: WrittenCall[];
  /** Reasoning that some endpoints want back beside the reply that it led to. */
  echo?: ValueMap;
  refusal?: string;
  finishReason?: string;
  /** The model that answered, which may be a dated version of the one asked for. */
  model?: string;
  /** Absent if the endpoint did not count. */
  usage?: { inputTokens: number; cachedTokens: number; outputTokens: number; usd?: number };
}

/** Compatible servers differ in what they leave out or set to null. */
export const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const amount = z.number().nonnegative();

const json = lenient(z.custom<Value>((value) => value !== null));
const call = z.object({
  id: z.string().catch(''),
  function: z.object({ name: z.string().catch(''), arguments: json }),
  extra_content: json,
});
const message = z.object({
  tool_calls: z.array(call).nullish(),
  reasoning_details: json,
  content: z.union([z.string(), z.array(z.object({ type: z.string(), text: lenient(z.string()) }))]).nullish(),
  refusal: lenient(z.string()),
  reasoning_content: lenient(z.string()),
  reasoning: lenient(z.string()),
});
const choice = z.object({ message, finish_reason: lenient(z.string()) });
const completion = z.object({
  model: lenient(z.string()),
  choices: z.tuple([choice], z.unknown()),
  usage: lenient(
    z.object({
      prompt_tokens: amount,
      completion_tokens: amount,
      total_tokens: lenient(amount),
      prompt_tokens_details: lenient(z.object({ cached_tokens: amount })),
      cache_read_input_tokens: lenient(amount),
      cost: lenient(amount),
      is_byok: lenient(z.boolean()),
      cost_details: lenient(z.object({ upstream_inference_cost: amount })),
    }),
  ),
});

/** Undefined if the body is not a chat completion. */
export function parseReply(body: unknown): ModelReply | undefined {
  const { data } = completion.safeParse(body);
  if (!data) return undefined;
  const { model, usage } = data;
  const [{ message, finish_reason: finishReason }] = data.choices;
  const parts = Array.isArray(message.content) ? message.content : [{ type: 'text', text: message.content }];
  const content = parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
  const text = withoutReasoning(content);
  return {
    text: text.trim(),
    untrimmed: text,
    thinking: message.reasoning_content || message.reasoning || (content.match(REASONING_BLOCK) ?? []).join('\n'),
    calls: (message.tool_calls ?? []).map(({ id, function: { name, arguments: args = '' }, extra_content }) => ({
      id,
      name,
      arguments: asText(args),
      echo: present({ extra_content }),
    })),
    echo: present({ reasoning_content: message.reasoning_content, reasoning_details: message.reasoning_details }),
    reasoned: Boolean(message.reasoning_content || message.reasoning) || text !== content,
    refusal: message.refusal,
    finishReason,
    model,
    usage: usage && {
      inputTokens: usage.prompt_tokens,
      cachedTokens: usage.prompt_tokens_details?.cached_tokens ?? usage.cache_read_input_tokens ?? 0,
      // Some endpoints bill reasoning but count it only in the total.
      outputTokens: Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - usage.prompt_tokens),
      usd: costOf(usage),
    },
  };
}

/** With the user's own key for a provider, OpenRouter's `cost` is only its fee. Otherwise it includes the provider's. */
function costOf({
  cost,
  is_byok,
  cost_details,
}: NonNullable<z.output<typeof completion>['usage']>): number | undefined {
  return is_byok ? cost_details && cost_details.upstream_inference_cost + (cost ?? 0) : cost;
}

/** Empty text counts: DeepSeek wants even that back. */
function present(fields: Record<string, Value | undefined>): ValueMap | undefined {
  const entries = Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, value] as const],
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A block that starts a line, and may have been cut off. */
const REASONING_BLOCK = /^[ \t]*<(think|thinking|thought)>.*?(?:<\/\1>|$(?!.))/gims;
/** Some chat templates write the opening tag themselves, so the model's text has only the closing one. */
const OPENED_BY_TEMPLATE = /(?<![ `'"])<\/think>|<\/think>(?=\r?\n)/;

/** A tag in the middle of a sentence is left alone: the answer is then about such tags. */
function withoutReasoning(content: string): string {
  const text = content.replace(REASONING_BLOCK, '');
  const close = OPENED_BY_TEMPLATE.exec(text);
  return close && !text.slice(0, close.index).includes('<think>') ? text.slice(close.index + close[0].length) : text;
}
