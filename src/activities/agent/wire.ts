import type { Message } from '../../protocol/agent-plugins.ts';
import type { ChatRequest } from '../llm/dialect.ts';
import type { WireMessage } from '../llm/reasoning-echo.ts';
import type { Toolbox } from './toolbox.ts';

/* A conversation and its tools, as chat completions spell them. */

export function wireMessages(system: string, messages: readonly Message[]): WireMessage[] {
  return [...(system ? [{ role: 'system' as const, content: system }] : []), ...messages.map(wireMessage)];
}

function wireMessage(message: Message): WireMessage {
  const { role, content } = message;
  if (role === 'user') return { role, content };
  if (role === 'tool') return { role, tool_call_id: message.callId, content: content || '(empty)' };
  const calls = message.calls?.map(({ id, name, arguments: args, echo }) => ({
    ...echo,
    id,
    type: 'function' as const,
    function: { name, arguments: args },
  }));
  return { ...message.echo, role, content: content || null, tool_calls: calls };
}

export function wireTools(toolbox: Toolbox, mask: (text: string) => string): ChatRequest['tools'] {
  if (toolbox.size === 0) return undefined;
  return [...toolbox.values()].map(({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description: mask(description), parameters },
  }));
}
