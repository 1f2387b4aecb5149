import type { ChatCompletionCreateParamsNonStreaming as ChatBody } from 'openai/resources/chat/completions';
import type { ResponseCreateParamsNonStreaming, ResponseInputItem } from 'openai/resources/responses/responses';
import type { WireMessage } from '../reasoning-echo.ts';

export type ResponsesBody = ResponseCreateParamsNonStreaming;

/**
 * A chat completion's request, as the Responses API spells it. The endpoint is asked to store nothing: the whole
 * conversation goes with each request, so a checkpoint is all that a loop needs to go on.
 *
 * @param author Whose reasoning is asked for and sent back. Undefined for nobody's.
 */
export function responsesBody(chat: ChatBody & { messages: WireMessage[] }, author?: string): ResponsesBody {
  const { messages, tools, max_tokens, max_completion_tokens, reasoning_effort, response_format, ...alike } = chat;
  const { tool_choice: choice, verbosity, ...rest } = alike;
  // Unlike chat completions, this API is strict by default, which most schemas cannot be.
  const format =
    response_format?.type === 'json_schema'
      ? { type: 'json_schema', strict: false, ...response_format.json_schema }
      : response_format;
  return {
    input: messages.flatMap((message) => itemsOf(message, author)),
    tools: tools?.map((tool) => ('function' in tool ? { type: 'function', strict: false, ...tool.function } : tool)),
    tool_choice: typeof choice === 'object' && 'function' in choice ? { type: 'function', ...choice.function } : choice,
    max_output_tokens: max_completion_tokens ?? max_tokens,
    reasoning: reasoning_effort ? { effort: reasoning_effort } : undefined,
    text: format || verbosity ? { format, verbosity } : undefined,
    store: false,
    include: author ? ['reasoning.encrypted_content'] : undefined,
    ...rest,
  } as ResponsesBody;
}

function itemsOf(message: WireMessage, author: string | undefined): ResponseInputItem[] {
  const content = typeof message.content === 'string' ? message.content : '';
  if (message.role === 'tool')
    return [{ type: 'function_call_output', call_id: message.tool_call_id, output: content }];
  if (message.role !== 'assistant') return [{ role: message.role === 'system' ? 'system' : 'user', content }];
  const own = message.responses?.author === author ? message.responses : undefined;
  const calls = (message.tool_calls ?? []).flatMap((call) =>
    'function' in call ? { type: 'function_call', call_id: call.id, ...call.function } : [],
  );
  const said = content ? [{ role: 'assistant', content, phase: own?.phase }] : [];
  return [...(own?.items ?? []), ...said, ...calls] as ResponseInputItem[];
}
