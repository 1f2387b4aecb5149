import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../../plan/duration.ts';
import type { Usage } from '../../protocol/run.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { diagnose, retryAfterMs } from './diagnose.ts';
import { type ChatRequest, Dialect } from './dialect.ts';
import { type Endpoint, readEndpoint } from './endpoint.ts';
import { type Prices, readPrices } from './prices.ts';
import type { Reply } from './reply.ts';

const MAX_TRIES = 4;
const FIRST_DELAY_MS = 500;
const MAX_WAIT_MS = 120_000;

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

  /** @throws StepError if the settings or the prices are not valid. */
  constructor(model: string, context: StepContext) {
    this.#model = model;
    this.#context = context;
    this.#endpoint = readEndpoint(context.env);
    this.#dialect = new Dialect(this.#endpoint);
    this.#prices = readPrices(context.project);
  }

  /** @throws StepError if no reply can be had. Whether a reply is a usable answer is for the caller to judge. */
  async complete(request: ChatRequest): Promise<Reply> {
    const { sendChat } = await import('./send-chat.ts');
    const { signal, log, once } = this.#context;
    for (let tries = 1; ; ) {
      const body = this.#dialect.write(this.#model, request);
      const outcome = await sendChat(this.#endpoint, body, signal);
      if ('reply' in outcome) {
        if (body.temperature !== request.temperature) {
          this.warnings.add(`"${this.#model}" does not take this temperature, so its default was used.`);
        }
        this.#count(outcome.reply);
        return outcome.reply;
      }

      const { rejection } = outcome;
      const { status } = rejection;
      const { kind, message } = diagnose(rejection, this.#endpoint, this.#model);
      const change = kind !== 'final' && this.#dialect.adapt(request, rejection, kind === 'request');
      if (change) {
        log(`${message}\nAsking again ${change}.`);
        continue;
      }
      if (kind !== 'transient') throw new StepError(message, { code: 'permanent', status });

      const wait = retryAfterMs(rejection) ?? FIRST_DELAY_MS * 2 ** (tries - 1) * (1 + Math.random() / 4);
      if (wait > MAX_WAIT_MS) {
        const advice = `It asks for a wait of ${formatDuration(wait)}. Run again after that.`;
        throw new StepError(`${message}\n${advice}`, { code: 'permanent', status });
      }
      if (once) throw new StepError(message, { status });
      if (tries++ === MAX_TRIES) throw new StepError(`${message}\nGave up after ${MAX_TRIES} tries.`, { status });
      log(`${message}\nTrying again in ${formatDuration(wait)}.`);
      await sleep(wait, undefined, { signal });
    }
  }

  #count({ usage, model = this.#model }: Reply): void {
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
