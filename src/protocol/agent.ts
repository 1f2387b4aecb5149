import type { Usage } from './usage.ts';
import type { Value, ValueMap } from './value.ts';

export const BACKENDS = ['builtin', 'claude', 'host'] as const;
/** `builtin` is pawl's own tool loop, `claude` is that program, and `host` waits in the inbox for whoever runs it. */
export type Backend = (typeof BACKENDS)[number];

/** A run's choices for what its requests leave out. Expressions see them as `run.agent`, with null for no choice. */
export interface AgentDefaults {
  backend?: Backend;
  model?: string;
  effort?: string;
  skipPermissions?: boolean;
}

/** Opaque text that names a conversation as it stood at the end of a step. Only its own back end can go on with it. */
export type Conversation = string;
/** Whichever session `claude` last had in the step's folder. */
export const LATEST_CLAUDE_SESSION: Conversation = 'claude:latest';

/** What an agent node's input yields. A key that is null counts as absent. Times are in milliseconds. */
export interface AgentRequest extends AgentSettings, AgentDefaults {
  prompt: string;
  /** Absent, or with a null handle, for a fresh one. After `branch`, the original can still be continued. */
  conversation?: { continue?: Conversation; branch?: Conversation };
  /** What the step does if the loop ends without an answer, as at `maxTurns`. Default: fail. */
  ifIncomplete?: 'fail' | 'return';
  /** The name of a tag. What the model writes in one is printed on the run's console as it comes. */
  printTag?: string;
  /** claude: how long the program may print nothing. Default: 10 minutes; 0 for no limit. */
  silenceMs?: number;
  /** host: goes on the inbox item, as `details`. */
  details?: ValueMap;
}

/** What an agent and a sub-agent can both be given. All but `system`, `schema`, `model` and `cwd` are for `builtin`. */
export interface AgentSettings {
  /** Follows the role's own instructions. */
  system?: string;
  /** One that a plugin registered, or one in full. */
  role?: string | Role;
  /** With a role these can only narrow its tools, and absent means all of them. Without a role, absent means none. */
  tools?: ToolChoice[];
  /** Taken away last. A name that ends in `*` stands for all that begin so. */
  denyTools?: string[];
  /** A JSON Schema that the answer must fit. */
  schema?: ValueMap;
  /** Default: 50. */
  maxTurns?: number;
  model?: string;
  temperature?: number;
  maxTokens?: number;
  /** The folder that tools work in. Default: the run's directory. */
  cwd?: string;
  /** Over OPENAI_BASE_URL and OPENAI_API_KEY. Write the key as `${NAME}`, which keeps it out of history. */
  endpoint?: { baseUrl?: string; apiKey?: string; topP?: number; extraBody?: ValueMap };
  loop?: LoopSettings;
  /** Shipped or registered observers, in the order in which they run. */
  observers?: (string | { name: string; options?: ValueMap })[];
  compaction?: CompactionSettings;
  /** Whom the tool `delegate` can give tasks. A role must list that tool. They inherit `model`, `endpoint` and `cwd`. */
  subAgents?: Record<string, SubAgent>;
  /** Sub-agents at a time; the others queue. Default: 3. */
  maxParallel?: number;
}

export interface SubAgent extends AgentSettings {
  /** Tells the coordinator what it is for. */
  description?: string;
  /** The tokens that one task may spend. Default: 500,000. */
  tokens?: number;
  /** The time that one task may take. Default: 90 minutes. */
  timeoutMs?: number;
}

/** A tool's name: `read`, `write`, `list`, `search`, `shell`, `fetch`, `browser`, `delegate`, `submit_report`, or a plugin's. */
export type ToolChoice = string | WorkflowTool | McpServer;

/** A procedure of the plan. The model's arguments merge over its config. */
export interface WorkflowTool {
  /** The tool's name. */
  workflow: string;
  procedure: string;
  description?: string;
  /** A JSON Schema. Default: the keys of its config. */
  parameters?: ValueMap;
}

/** An MCP server, whose tools are named `<mcp>__<tool>`. A role allows one by that name, or all by the server's. */
export interface McpServer {
  mcp: string;
  /** Either a program and its arguments, or a `url`. */
  command?: string[];
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
  /** Default: all of its tools. */
  only?: string[];
}

export interface Role {
  name: string;
  system?: string;
  /** The allowlist. */
  tools: string[];
  model?: string;
  temperature?: number;
  maxTokens?: number;
}

export interface LoopSettings {
  /** A reply without a tool call is the answer (`stop`, the default), or is first met with a `nudge`. */
  noTool?: 'stop' | 'nudge';
  nudge?: string;
  /** With `nudge`, the loop ends at this many such replies in a row. Default: 2. */
  noToolLimit?: number;
  /** A call of one of these that succeeds ends the loop, with its result as the answer. Default: `submit_report`. */
  terminalTools?: string[];
  /** Default: 5. */
  maxToolCallsPerTurn?: number;
  /** Default: 2 minutes. */
  toolTimeoutMs?: number;
  /** Default: 50,000. */
  toolResultMaxChars?: number;
  /** The time limit of one request to the model. Default: 3 minutes. */
  llmTimeoutMs?: number;
  /** The time limit of one turn, with its retries. */
  turnTimeoutMs?: number;
  /** Default: 5. */
  maxLlmRetries?: number;
  /** Default: a wait that doubles. */
  retryWaitMs?: number;
  /** These three make the model stream, and give a request up if it is silent, or only reasons, for so long. */
  firstChunkTimeoutMs?: number;
  reasoningOnlyTimeoutMs?: number;
  reasoningOnlyMaxTokens?: number;
  /** How often a reply that was cut off at the token limit is continued. Default: 2. */
  maxContinuations?: number;
  /** End the loop rather than send a request that, with `maxTokens`, is longer than this many tokens. */
  maxContextTokens?: number;
}

export interface CompactionSettings {
  /** Default: slice. */
  strategy?: 'slice' | 'keep-last' | 'summary' | 'tiered';
  /** Compaction runs past this many tokens; `tiered` runs at 0.8 of it and aims for 0.6. Default: 120,000. */
  maxTokens?: number;
  /** Compaction also runs each time that this many turns have passed. */
  everyTurns?: number;
  /** Messages that `slice` and `summary` leave as they are. Default: 16. */
  keepRecent?: number;
  /** Tool results that `keep-last` and `tiered` leave as they are; -1 for all. Default: 5. */
  keepResults?: number;
  /** Keep what is cut from results in files, which the model is told of and can `read`. */
  spill?: boolean;
}

/** An agent step's value. */
export interface AgentResult {
  text: string;
  /** The answer as JSON, if it is that; else null. */
  json: Value;
  /** The agent's usage, with that of its sub-agents. */
  usage: Usage;
  conversation: Conversation;
  /** False if the loop ended without an answer; `text` is then the last that the model said. */
  complete: boolean;
  /**
   * `no_tool` (it answered), a terminal tool's name, `max_turns`, `max_attempts`, `response_truncated`,
   * `context_limit_reached`, `llm_error`, or an observer's reason.
   */
  stoppedBy: string;
  turns: number;
  toolCalls: number;
}

/** What `errors.<id>` and `error` also hold when `claude` has hit its usage limit. `retry` passes such a failure over. */
export interface UsageLimit {
  usageLimit: true;
  /** ISO 8601; null if the message names no time. */
  resetsAt: string | null;
  /** The time from the failure until `resetsAt`. */
  resetsInMs: number | null;
}
