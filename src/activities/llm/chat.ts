import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../../plan/duration.ts';
import type { StepResult } from '../../plan/step-outcome.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Usage } from '../../protocol/usage.ts';
import { mapStrings, type Value } from '../../protocol/value.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { type Count, confirmCut, isRound, isTooFew, leastTokens } from './cut-prompt.ts';
import { diagnose, retryAfterMs } from './diagnose.ts';
import { type ChatRequest, Dialect } from './dialect.ts';
import { type Endpoint, readEndpoint } from './endpoint.ts';
import { type Prices, readPrices, requirePrice } from './prices.ts';
import type { WireMessage } from './reasoning-echo.ts';
import type { ModelReply } from './reply.ts';

const FIRST_DELAY_MS = 500;
const MAX_WAIT_MS = 120_000;
/** The Responses API takes no lower limit. */
const FEWEST_TOKENS = 16;

/** The endpoints and models that count too few tokens for a whole prompt. To find that out anew would double each bill. */
const undercounting = new Set<string>();

export interface Patience {
  tries: number;
  /** The pause between tries. Default: one that doubles. */
  waitMs?: number;
  /** How long one request may take. */
  requestMs?: number;
}

export class RequestTooLong extends StepError {}

/** One step's calls to one model. It rides out passing faults and endpoints' quirks, and counts what it spends. */
export class Chat {
  /** The sum over every reply so far, usable or not. */
  usage: Usage = { inputTokens: 0, outputTokens: 0, usd: 0 };
  readonly warnings = new Set<string>();
  readonly #model: string;
  readonly #context: StepContext;
  readonly #endpoint: Endpoint;
  readonly #dialect: Dialect;
  readonly #prices: Prices;
  readonly #patience: Patience;

  /** @throws StepError if the settings or the prices are not valid. */
  constructor(model: string, context: StepContext, patience: Patience = { tries: 4 }) {
    this.#model = model;
    this.#context = context;
    this.#endpoint = readEndpoint(context.env);
    this.#dialect = new Dialect(this.#endpoint, model);
    this.#prices = readPrices(context.project);
    this.#patience = patience;
    if (context.needsPrice) requirePrice(this.#prices, model);
  }

  /** Does a step's work, and reports what it spent however it ends: tokens are paid for all the same. */
  async reporting(work: () => Promise<Value>): Promise<StepResult> {
    const { signal } = this.#context;
    const report = () => ({ usage: this.usage, ...(this.warnings.size > 0 && { warnings: [...this.warnings] }) });
    try {
      return { value: await work(), ...report() };
    } catch (error) {
      if (error instanceof StepError) throw new StepError(error.message, { ...error.failure, ...report() });
      throw new StepError(messageOf(signal.aborted ? signal.reason : error), report(), { cause: error });
    }
  }

  /**
   * Whether a reply is a usable answer is for the caller to judge.
   * @throws StepError if no reply to the whole prompt can be had.
   */
  async complete(request: ChatRequest): Promise<ModelReply & { count: Count }> {
    const reply = await this.#send(request);
    const count = { counted: promptTokens(reply), least: leastTokens(request.messages) };
    if (!(await this.#wasCut(request, count))) return { ...reply, count };
    throw new RequestTooLong(
      `The request is too long for "${this.#model}". ${this.#endpoint.host} cut it without saying so, and the model ` +
        `read only ${count.counted} tokens.\n` +
        "Raise the server's context size (OLLAMA_CONTEXT_LENGTH for Ollama), or shorten the prompt.",
      { code: 'permanent' },
    );
  }

  async #wasCut({ messages, earlier, onAttempt, watch, ...settings }: ChatRequest, count: Count): Promise<boolean> {
    const { isLocal, baseUrl, host } = this.#endpoint;
    // Behind a provider's address, the model and its way of counting may change from one request to the next.
    if (!(isLocal ? isTooFew(count, earlier) || isRound(count) : isTooFew(count))) return false;
    const key = `${baseUrl} ${this.#model}`;
    const isImpossible = count.counted < count.least;
    const recount = async (others: WireMessage[]) =>
      promptTokens(await this.#send({ ...settings, messages: others, maxTokens: FEWEST_TOKENS }));
    try {
      if (!undercounting.has(key) && (await confirmCut(messages, count, recount))) return true;
      if (isImpossible) undercounting.add(key);
    } catch (error) {
      // An endpoint that refuses is not one that cuts in silence.
      if (!(error instanceof StepError)) throw error;
    }
    if (isImpossible) {
      this.warnings.add(`${host} counts too few tokens, so a budget may trip late, and a cut prompt may go unnoticed.`);
    }
    return false;
  }

  async #send(request: ChatRequest): Promise<ModelReply> {
    const { sendChat } = await import('./send-chat.ts');
    const { signal, log, mask, once } = this.#context;
    const { tries: mostTries, waitMs, requestMs } = this.#patience;
    // Messages are masked by whoever writes them.
    const { schema, tools } = request;
    const described = mapStrings({ schema, tools } as unknown as Value, mask) as Partial<ChatRequest>;
    for (let tries = 1; ; ) {
      await request.onAttempt?.(tries);
      const written = this.#dialect.write({ ...request, ...described });
      const outcome = await sendChat(this.#endpoint, written, this.#context, {
        timeoutMs: requestMs,
        watch: request.watch,
      });
      if ('reply' in outcome) {
        for (const setting of this.#dialect.dropped) {
          this.warnings.add(`"${this.#model}" does not take this ${setting}, so its default was used.`);
        }
        this.#count(outcome.reply);
        return outcome.reply;
      }

      const { rejection } = outcome;
      const { status } = rejection;
      const { kind, message, tooLong } = diagnose(rejection, this.#endpoint, this.#model);
      const change =
        this.#dialect.switchApi(request, rejection) ??
        (kind !== 'final' && this.#dialect.adapt(request, rejection, kind === 'request'));
      if (change) {
        log(`${message}\nAsking again ${change}.`);
        continue;
      }
      if (tooLong) throw new RequestTooLong(message, { code: 'permanent', status });
      if (kind !== 'transient') throw new StepError(message, { code: 'permanent', status });

      const backoff = Math.min(MAX_WAIT_MS, FIRST_DELAY_MS * 2 ** (tries - 1) * (1 + Math.random() / 4));
      const wait = retryAfterMs(rejection) ?? waitMs ?? backoff;
      if (wait > Math.max(MAX_WAIT_MS, waitMs ?? 0)) {
        const advice = `It asks for a wait of ${formatDuration(wait)}. Run again after that.`;
        throw new StepError(`${message}\n${advice}`, { code: 'permanent', status });
      }
      if (once) throw new StepError(message, { status });
      if (tries++ === mostTries) throw new StepError(`${message}\nGave up after ${mostTries} tries.`, { status });
      log(`${message}\nTrying again in ${formatDuration(wait)}.`);
      await sleep(wait, undefined, { signal });
    }
  }

  #count({ usage, model = this.#model }: ModelReply): void {
    if (!usage) this.warnings.add(`${this.#endpoint.host} reports no token counts, so a budget cannot limit it.`);
    const { inputTokens = 0, outputTokens = 0 } = usage ?? {};
    const price = this.#prices.get(this.#model) ?? this.#prices.get(model);
    const usd = usage && (usage.usd ?? (price && (inputTokens * price.input + outputTokens * price.output) / 1e6));
    this.usage = {
      inputTokens: this.usage.inputTokens + inputTokens,
      outputTokens: this.usage.outputTokens + outputTokens,
      usd: usd === undefined || this.usage.usd === null ? null : Number((this.usage.usd + usd).toFixed(12)),
    };
  }
}

/** Some gateways leave out what came from their cache, and count that apart. */
function promptTokens({ usage }: ModelReply): number {
  const { inputTokens = 0, cachedTokens = 0 } = usage ?? {};
  return cachedTokens > inputTokens ? inputTokens + cachedTokens : inputTokens;
}
