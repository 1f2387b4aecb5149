import type { ToolCall } from '../../protocol/agent-plugins.ts';
import type { Usage } from '../../protocol/usage.ts';
import type { ValueMap } from '../../protocol/value.ts';
import type { Count } from '../llm/cut-prompt.ts';

/** A tool call in the model's latest reply. One that is not to run, such as a denied one, is `settled` already. */
export interface OpenCall extends ToolCall {
  readOnly: boolean;
  settled?: { result: string; isError: boolean };
}

/** All that a loop knows between two activities, besides its messages. */
export interface LoopState {
  startedAt: number;
  turn: number;
  /** The next request belongs to the same turn. */
  redo: boolean;
  /** How many requests the model was sent, including those of turns that were redone. */
  attempts: number;
  toolCalls: number;
  usage: Usage;
  /** The latest reply. */
  reply: { text: string; thinking: string; calls: OpenCall[] };
  /** The model's latest text, which is the result if the loop ends without an answer. */
  lastText: string;
  /** What observers want said once the calls have their results. */
  held: string[];
  /** The start of an answer that was cut off at the token limit. */
  begun: string[];
  /** Replies in a row that neither called a tool nor answered. */
  idle: number;
  repairs: number;
  /** How many more tokens the endpoint counted than the estimate. */
  undercount: number;
  /** The size of the latest request, and how many tools it offered. Absent if messages were taken out since. */
  lastRequest?: Count & { tools: number };
  compactions: number;
  compactedAt: number;
  /** A summary was asked for since the last reply. */
  summarised: boolean;
  /** Each observer's memory, in the order in which the request lists the observers. */
  observers: ValueMap[];
  metadata: ValueMap;
}

export const newLoopState = (): LoopState => ({
  startedAt: Date.now(),
  turn: 0,
  redo: false,
  attempts: 0,
  toolCalls: 0,
  usage: { inputTokens: 0, outputTokens: 0, usd: 0 },
  reply: { text: '', thinking: '', calls: [] },
  lastText: '',
  held: [],
  begun: [],
  idle: 0,
  repairs: 0,
  undercount: 0,
  compactions: 0,
  compactedAt: 0,
  summarised: false,
  observers: [],
  metadata: {},
});

/** Gives a retried loop all its turns, time and repairs again. What observers remember, such as a count, is kept. */
export function withNewAllowance({ reply, lastText, held, undercount, observers, metadata }: LoopState): LoopState {
  return { ...newLoopState(), reply, lastText, held, undercount, observers, metadata };
}
