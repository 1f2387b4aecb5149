import type { Message, ToolCall } from '../../protocol/agent-plugins.ts';
import { isMap, type ValueMap } from '../../protocol/value.ts';
import type { ModelReply } from '../llm/reply.ts';
import { compileValueCheck, wholeJson } from '../llm/structured-answer.ts';
import type { OpenCall } from './loop-state.ts';
import type { Observers } from './observers/observers.ts';
import type { Toolbox } from './toolbox.ts';

export const refused = (call: ToolCall, result: string): OpenCall => ({
  ...call,
  readOnly: true,
  settled: { result, isError: true },
});

/**
 * A reply's calls, and the message to keep of it. Endpoints refuse a conversation with arguments that are not JSON, or
 * an id that is missing or used twice, even if it was their own model that wrote them.
 */
export function readCalls(reply: ModelReply, earlier: readonly Message[]): { message: Message; calls: OpenCall[] } {
  const used = new Set(earlier.flatMap((message) => (message.role === 'tool' ? [message.callId] : [])));
  const read = reply.calls.map((given) => {
    let { id } = given;
    for (let count = used.size; !id || used.has(id); count++) id = `call_${count}`;
    used.add(id);
    const name = given.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
    const args = wholeJson(given.arguments.trim() || '{}');
    const call: OpenCall = isMap(args)
      ? { id, name, args, readOnly: false }
      : refused({ id, name, args: {} }, 'The arguments are not a whole JSON object. If they were cut off, send less.');
    return { call, kept: { id, name, arguments: JSON.stringify(call.args), echo: given.echo } };
  });
  const withCalls = read.length > 0 && { calls: read.map(({ kept }) => kept) };
  const echo = reply.echo && { echo: reply.echo };
  return {
    message: { role: 'assistant', content: reply.text, ...withCalls, ...echo },
    calls: read.map(({ call }) => call),
  };
}

/** Checks each tool call, and gives one that must not run its result at once. */
export async function vetCalls(calls: OpenCall[], most: number, toolbox: Toolbox, observers: Observers) {
  const vetted: OpenCall[] = [];
  for (const [index, call] of calls.entries()) {
    if (call.settled) vetted.push(call);
    else if (index >= most) vetted.push(refused(call, `Not run: a turn may make ${most} calls. Make it in the next.`));
    else vetted.push(await vetCall(call, toolbox, observers));
  }
  return vetted;
}

async function vetCall(asked: OpenCall, toolbox: Toolbox, observers: Observers): Promise<OpenCall> {
  const tool = toolbox.get(asked.name);
  if (!tool) {
    const offered = toolbox.size > 0 ? `You have: ${[...toolbox.keys()].join(', ')}.` : 'You have no tools.';
    return refused(asked, `The tool "${asked.name}" is not allowed here. ${offered}`);
  }
  const { args, deny, result } = await observers.vet(asked);
  const call = { ...asked, args };
  if (deny !== undefined) return refused(call, `Denied: ${deny}`);
  if (result !== undefined) return { ...call, settled: { result: String(result), isError: false } };
  const problems = await problemsWith(args, tool.parameters);
  if (problems.length > 0) return refused(call, `The arguments do not fit the tool:\n- ${problems.join('\n- ')}`);
  return { ...call, readOnly: tool.onlyReads(args) };
}

async function problemsWith(args: ValueMap, parameters: ValueMap): Promise<string[]> {
  return (await compileValueCheck(parameters, 'the arguments'))(args);
}
