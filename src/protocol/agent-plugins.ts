import type { Usage } from './usage.ts';
import type { Value, ValueMap } from './value.ts';

/* What a plugin can add to the built-in agent loop, besides a `Role`. */

export interface Tool {
  /** Letters, digits, `_` and `-`; at most 64. */
  name: string;
  description: string;
  /** A JSON Schema of an object. A call that does not fit it is refused. */
  parameters: ValueMap;
  /** The tool changes nothing, so it runs in a dry run, and again after a crash. */
  readOnly?: boolean;
  /** The model is given text as it is, another value as JSON, and the message of what is thrown. */
  run(args: ValueMap, context: ToolContext): Value | Promise<Value>;
}

export interface ToolContext {
  runId: string;
  cwd: string;
  env: Record<string, string>;
  /** Aborts on timeout or stop. */
  signal: AbortSignal;
  log(text: string): void;
}

export interface ToolCall {
  id: string;
  name: string;
  args: ValueMap;
}

export interface ToolResult extends ToolCall {
  result: string;
  isError: boolean;
  /** The call was cut off, and may have acted. */
  interrupted: boolean;
  durationMs: number;
}

/** The instructions are not among a conversation's messages. `echo` is what the endpoint wants sent back as it came. */
export type Message =
  /** `keep` marks what compaction spares: a step's prompt, or the report of a sub-agent. */
  | { role: 'user'; content: string; keep?: 'task' | 'report' }
  | { role: 'assistant'; content: string; calls?: WrittenCall[]; echo?: ValueMap }
  | { role: 'tool'; content: string; callId: string; name: string };

export interface WrittenCall {
  id: string;
  name: string;
  /** JSON. */
  arguments: string;
  echo?: ValueMap;
}

export interface TurnContext {
  runId: string;
  role: string | null;
  /** Turns count from 1. */
  turn: number;
  maxTurns: number;
  /** When the loop began, in epoch milliseconds. */
  startedAt: number;
  /** The latest reply. */
  text: string;
  thinking: string;
  toolCalls: readonly ToolCall[];
  messages: readonly Message[];
  /** An estimate of the size of `messages`. */
  contextTokens: number;
  /** What this loop has spent. */
  usage: Usage;
  /** What the request gave this observer. */
  options: ValueMap;
  /** This observer's own memory. Change it in place: it is saved with each turn, unlike a variable. */
  state: ValueMap;
  /** Like `state`, but shared by all observers of the loop. */
  metadata: ValueMap;
  log(text: string): void;
}

/** Those of several observers merge: messages are joined, the first stop holds, and a flag is set if any sets it. */
export interface Intervention {
  /** Said to the model as the user. */
  inject?: string[];
  /** Ends the loop, as its `stoppedBy`. */
  stop?: string;
  /** With `stop`: the loop's answer. Without one the loop is incomplete. */
  answer?: string;
  /** From `onBeforeLlm`: the model may call no tool in this turn. From `onLlmResponse`: its calls are not run. */
  skipTools?: boolean;
  /** From `onLlmResponse`: take the reply out of the conversation. */
  dropReply?: boolean;
  /** From `onLlmResponse`: run no tool, and ask the model again without spending a turn. */
  redoTurn?: boolean;
}

export interface CallVerdict {
  /** Replaces the arguments; the last observer's hold. The tool's schema and the observers ahead judge them again. */
  args?: ValueMap;
  /** The tool is not run and this is its result; the first observer's holds. */
  result?: string;
  /** The tool is not run, and the model is given this as an error. */
  deny?: string;
}

export interface CompactionReport {
  turn: number;
  /** Counts this loop's compactions, from 1. */
  seq: number;
  /** The way that was chosen, and each that was tried. */
  selected: string;
  attempts: { name: string; tokens: number }[];
  tokensBefore: number;
  tokensAfter: number;
  /** Whether it got under its aim. */
  reliefMet: boolean;
  spillFiles: string[];
  summary?: string;
  /** Why a way was given up, such as a summary that failed. */
  rollbackReason?: string;
}

type Hook<Args extends unknown[], Result> = (
  context: TurnContext,
  ...args: Args
  // biome-ignore lint/suspicious/noConfusingVoidType: a hook need not have a return statement.
) => Result | void | Promise<Result | void>;

/** Hooks run in the order of the request's list. A turn that a crash cut off runs its hooks again, from the saved state. */
export interface Observer {
  name: string;
  /** These six are only told. One that throws, or takes over 10 seconds, leaves a warning. */
  onLoopStart?: Hook<[], void>;
  onLlmAttempt?: Hook<[attempt: number], void>;
  onLlmDelta?: Hook<[delta: { text: string; thinking: string }], void>;
  onCompaction?: Hook<[report: CompactionReport], void>;
  onLoopEnd?: Hook<[stoppedBy: string], void>;
  onLoopCancelled?: Hook<[], void>;
  /** If one of these three throws, the step fails. */
  onBeforeLlm?: Hook<[], Intervention>;
  onLlmResponse?: Hook<[], Intervention>;
  onTurnEnd?: Hook<[], Intervention>;
  /** If it throws, the call is denied. */
  onToolCall?: Hook<[call: ToolCall], CallVerdict>;
  /** The next observer sees what it changed. If it throws, the result is withheld from the model. */
  onToolResult?: Hook<[result: ToolResult], Partial<Pick<ToolResult, 'result' | 'isError'>>>;
}
