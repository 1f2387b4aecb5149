import { z } from 'zod';
import type { ValueMap } from '../../../protocol/value.ts';
import type { Echo } from '../reasoning-echo.ts';
import { lenient, type ModelReply, parseReply } from '../reply.ts';

const text = lenient(z.string());
const parts = z.array(z.looseObject({ type: text, text, refusal: text })).catch([]);
const item = z.object({
  type: z.string(),
  id: text,
  phase: text,
  content: parts,
  summary: parts,
  encrypted_content: text,
  call_id: text,
  name: text,
  arguments: text,
});
type Item = z.output<typeof item>;

const response = z.object({
  model: text,
  status: z.enum(['completed', 'incomplete']).optional(),
  incomplete_details: lenient(z.object({ reason: text })),
  output: z.array(item),
  usage: lenient(z.looseObject({ input_tokens: z.number(), output_tokens: z.number() })),
});

/** Undefined if the body is no finished reply of the Responses API. */
export function parseResponse(body: unknown, author: string): ModelReply | undefined {
  const { data } = response.safeParse(body);
  if (!data) return undefined;
  const { model, status, incomplete_details: details, output, usage } = data;
  const ofType = (wanted: string) => output.filter(({ type }) => type === wanted);
  const [messages, reasoning, calls] = [ofType('message'), ofType('reasoning'), ofType('function_call')];
  // Ahead of its answer, a model may say what it is about to do.
  const finals = messages.filter(({ phase }) => phase === 'final_answer');
  const said = finals.length > 0 ? finals : messages;
  const message = {
    content: said.map(({ content }) => content.map((part) => part.text).join('')).join('\n\n'),
    refusal: said.flatMap(({ content }) => content.map((part) => part.refusal)).join(''),
    reasoning: reasoning
      .flatMap(({ summary, content }) => [...summary, ...content].map((part) => part.text))
      .join('\n'),
    tool_calls: calls.map((call) => ({ id: call.call_id, function: call })),
  };
  const cutBy = details?.reason === 'content_filter' ? 'content_filter' : 'length';
  const reply = parseReply({
    model,
    choices: [{ message, finish_reason: status === 'incomplete' ? cutBy : calls.length > 0 ? 'tool_calls' : 'stop' }],
    usage: usage && { ...usage, prompt_tokens: usage.input_tokens, completion_tokens: usage.output_tokens },
  });
  const phase = said.at(-1)?.phase;
  const echo: Echo = { responses: { author, items: reasoning.flatMap(toSendBack), ...(phase && { phase }) } };
  return reply && { ...reply, reasoned: reply.reasoned || reasoning.length > 0, echo };
}

/** An item without its content is only a reference, and the endpoint has stored nothing. */
function toSendBack({ type, id, summary, encrypted_content }: Item): ValueMap[] {
  return encrypted_content ? [{ type, ...(id && { id }), summary: summary as ValueMap[], encrypted_content }] : [];
}
