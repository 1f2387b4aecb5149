/* The stand-in's side of OpenAI's Responses API, by its reference. */

const FIELDS =
  `model input instructions tools tool_choice parallel_tool_calls max_output_tokens temperature top_p reasoning
  text store include stream metadata user`.split(/\s+/);

/** Why OpenAI would refuse this body; undefined if it would not. */
export function flawInResponsesBody(body: any): string | undefined {
  const unknown = Object.keys(body).find((name) => !FIELDS.includes(name));
  if (unknown) return `Unknown parameter: '${unknown}'.`;
  if (body.max_output_tokens < 16) return "Invalid 'max_output_tokens': integer below minimum value.";
  if (body.tools?.some(({ name }: any) => !name)) return "Missing required parameter: 'tools[0].name'.";
  const { type, name, schema } = body.text?.format ?? {};
  if (type === 'json_schema' && !(name && schema)) return "Missing required parameter: 'text.format.name'.";

  const open = new Set<string>();
  for (const [index, item] of body.input.entries()) {
    const foreign = ['tool_calls', 'reasoning_content', 'responses'].find((name) => name in item);
    if (foreign) return `Unknown parameter: 'input[${index}].${foreign}'.`;
    if (item.type === 'function_call') open.add(item.call_id);
    else if (item.type === 'function_call_output') {
      if (!open.delete(item.call_id))
        return `No tool call found for function call output with call_id ${item.call_id}.`;
    } else if (item.type === 'reasoning') {
      if (!item.summary) return `Missing required parameter: 'input[${index}].summary'.`;
      if (!item.encrypted_content) return `Item with id '${item.id}' not found.`;
    } else if (!['system', 'developer', 'user', 'assistant'].includes(item.role) || item.content == null) {
      return `Invalid value for 'input[${index}]'.`;
    }
  }
  return open.size > 0 ? `No tool output found for function call ${[...open]}.` : undefined;
}

/** A scripted message as a response. Its `reasoning_content` is only given encrypted, and only if that is asked for. */
export function responseOf(request: any, message: any, finish: string, usage: any) {
  const { content, refusal, reasoning_content: thought, phase, tool_calls: calls = [] } = message;
  const encrypted = request.include?.includes('reasoning.encrypted_content') && { encrypted_content: btoa(thought) };
  const part = refusal ? { type: 'refusal', refusal } : { type: 'output_text', text: content, annotations: [] };
  const reason = { length: 'max_output_tokens', content_filter: 'content_filter' }[finish];
  return {
    object: 'response',
    model: request.model,
    status: reason ? 'incomplete' : 'completed',
    incomplete_details: reason ? { reason } : null,
    error: null,
    output: [
      ...(thought ? [{ type: 'reasoning', id: 'rs_1', summary: [], ...encrypted }] : []),
      ...(content || refusal ? [{ type: 'message', id: 'msg_1', role: 'assistant', phase, content: [part] }] : []),
      ...calls.map(({ id, function: call }: any) => ({ type: 'function_call', id: `fc_${id}`, call_id: id, ...call })),
    ],
    usage: usage && { input_tokens: usage.prompt_tokens, output_tokens: usage.completion_tokens },
  };
}

export function eventsOf(response: ReturnType<typeof responseOf>) {
  return [
    { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
    ...response.output.flatMap((item) => [
      { type: 'response.output_item.added', item: { type: item.type, id: item.id } },
      ...(item.content?.[0].text ? [{ type: 'response.output_text.delta', delta: item.content[0].text }] : []),
      { type: 'response.output_item.done', item },
    ]),
    { type: `response.${response.status}`, response },
  ];
}
