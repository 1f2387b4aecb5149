import { StringDecoder } from 'node:string_decoder';
import { z } from 'zod';
import type { Usage } from '../../protocol/usage.ts';
import { lenient } from '../llm/reply.ts';
import type { StepContext } from '../step-runner.ts';
import { asText, headOf, jsonOrNull } from '../value-text.ts';

const PROGRESS_CHARS = 200;
/** Any other tool of claude's may have an effect. */
const READING_TOOLS = ['Read', 'Glob', 'Grep', 'LS', 'WebFetch', 'WebSearch', 'TodoWrite'];

const text = lenient(z.string());
const amount = z.number().nonnegative().catch(0);
const item = z.object({
  type: text,
  text,
  name: text,
  input: lenient(z.json()),
  content: lenient(z.json()),
  is_error: lenient(z.boolean()),
});
const line = z.object({
  type: text,
  session_id: text,
  metadata: lenient(z.object({ session_id: text })),
  claude_code_version: text,
  subtype: text,
  result: text,
  errors: lenient(z.array(z.string())),
  is_error: lenient(z.boolean()),
  num_turns: lenient(z.number()),
  total_cost_usd: lenient(z.number().nonnegative()),
  usage: lenient(
    z.object({
      input_tokens: amount,
      cache_creation_input_tokens: amount,
      cache_read_input_tokens: amount,
      output_tokens: amount,
    }),
  ),
  modelUsage: lenient(
    z.record(
      z.string(),
      z.object({
        inputTokens: amount,
        cacheCreationInputTokens: amount,
        cacheReadInputTokens: amount,
        outputTokens: amount,
      }),
    ),
  ),
  message: lenient(z.object({ content: z.array(item) })),
});

/** Reads the `stream-json` output of one call as it comes. Lines that are not JSON objects are skipped. */
export class ClaudeStream {
  session?: string;
  version?: string;
  /** With its sub-agents, and perhaps with the session's earlier calls. */
  totals: Usage = { inputTokens: 0, outputTokens: 0, usd: null };
  /** The tokens of this call alone, without its sub-agents. */
  readonly mainLoop = { inputTokens: 0, outputTokens: 0 };
  toolCalls = 0;
  /** Whether claude has called a tool that does more than read. */
  acted = false;
  /** The words of its last result, if that is marked as an error. */
  error?: string;
  #result?: string;
  #turns = 0;
  readonly #said: string[] = [];
  readonly #decoder = new StringDecoder();
  #unfinished = '';
  readonly #context: StepContext;
  readonly #onSaid?: (text: string) => void;

  constructor(context: StepContext, onSaid?: (text: string) => void) {
    this.#context = context;
    this.#onSaid = onSaid;
  }

  get text(): string {
    return this.#result ?? this.#said.join('\n');
  }

  get turns(): number {
    return this.#turns || 1;
  }

  add(chunk: Buffer): void {
    const [rest = '', ...lines] = this.#decoder.write(chunk).split('\n');
    lines.unshift(this.#unfinished + rest);
    this.#unfinished = lines.pop() ?? '';
    for (const written of lines) this.#read(written);
  }

  end(): void {
    this.#read(this.#unfinished + this.#decoder.end());
  }

  #read(written: string): void {
    const { data } = line.safeParse(jsonOrNull(written));
    if (!data) return;
    this.session = data.session_id ?? data.metadata?.session_id ?? this.session;
    this.version = data.claude_code_version ?? this.version;
    if (data.type === 'result') this.#takeResult(data);
    for (const part of data.message?.content ?? []) this.#follow(part, data.type === 'assistant');
  }

  /** claude also gives a result each time that it stops to wait for a sub-agent. Only the last is its answer. */
  #takeResult(data: z.output<typeof line>): void {
    const { result, errors = [], subtype = '', usage, modelUsage = {} } = data;
    const hasFailed = data.is_error || subtype.startsWith('error');
    const words = [result, ...errors].filter(Boolean).join('\n');
    this.error = hasFailed ? words || `It gave no reason${subtype && ` (${subtype})`}.` : undefined;
    this.#result = result || (this.#result ?? result);
    this.#turns += data.num_turns ?? 0;
    if (usage) {
      this.mainLoop.inputTokens +=
        usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
      this.mainLoop.outputTokens += usage.output_tokens;
    }
    const all = { inputTokens: 0, outputTokens: 0 };
    for (const model of Object.values(modelUsage)) {
      all.inputTokens += model.inputTokens + model.cacheCreationInputTokens + model.cacheReadInputTokens;
      all.outputTokens += model.outputTokens;
    }
    // The result of a crash has zeros.
    if (this.totals.usd && !data.total_cost_usd) return;
    this.totals = { ...(all.inputTokens > 0 ? all : this.mainLoop), usd: data.total_cost_usd ?? null };
  }

  #follow(part: z.output<typeof item>, isOwn: boolean): void {
    const { log, mask } = this.#context;
    if (isOwn && part.text) {
      this.#said.push(part.text);
      log(part.text);
      this.#onSaid?.(part.text);
    } else if (part.type === 'tool_use') {
      this.toolCalls++;
      this.acted ||= !READING_TOOLS.includes(part.name ?? '');
      log(`Tool ${part.name}: ${headOf(asText(part.input ?? ''), PROGRESS_CHARS, mask)}`);
    } else if (part.type === 'tool_result' && part.is_error) {
      log(`A tool failed: ${headOf(asText(part.content ?? ''), PROGRESS_CHARS, mask)}`);
    }
  }
}
