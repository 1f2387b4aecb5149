import type { ToolCall } from '../../protocol/agent-plugins.ts';
import type { Usage } from '../../protocol/usage.ts';
import type { ValueMap } from '../../protocol/value.ts';

/** A call of the latest reply. One that is not to run has its result already. */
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
  /** Requests, with those of turns that were redone. */
  attempts: number;
  toolCalls: number;
  usage: Usage;
  /** The latest reply. */
  reply: { text: string; thinking: string; calls: OpenCall[] };
  /** The last that the model said in words. */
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
  compactions: number;
  compactedAt: number;
  /** A summary was asked for since the last reply. */
  summarised: boolean;
  /** By the observer's place in the request. */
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

/** Another attempt has all its turns, time and repairs. What observers remember, such as a guard's count, stays. */
export function withNewAllowance({ reply, lastText, held, undercount, observers, metadata }: LoopState): LoopState {
  return { ...newLoopState(), reply, lastText, held, undercount, observers, metadata };
}
