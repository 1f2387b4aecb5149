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
  result: text,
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
  message: lenient(z.object({ content: z.array(item) })),
});

/** Reads the `stream-json` output of one call as it comes. Lines that are not JSON objects are skipped. */
export class ClaudeStream {
  session?: string;
  usage: Usage = { inputTokens: 0, outputTokens: 0, usd: null };
  turns = 1;
  toolCalls = 0;
  /** Whether claude has called a tool that does more than read. */
  acted = false;
  /** The words of a result that is marked as an error. */
  error?: string;
  readonly #results: string[] = [];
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
    return (this.#results.length > 0 ? this.#results : this.#said).join('\n');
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
    this.turns = data.num_turns ?? this.turns;
    this.usage.usd = data.total_cost_usd ?? this.usage.usd;
    if (data.usage) {
      const { output_tokens: output, ...inputs } = data.usage;
      this.usage.inputTokens = Object.values(inputs).reduce((sum, tokens) => sum + tokens);
      this.usage.outputTokens = output;
    }
    if (data.result !== undefined) this.#results.push(data.result);
    if (data.type === 'result' && data.is_error) this.error = data.result ?? 'It gave no reason.';
    for (const part of data.message?.content ?? []) this.#follow(part, data.type === 'assistant');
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
