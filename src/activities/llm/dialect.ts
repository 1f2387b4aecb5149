import type { ValueMap } from '../../protocol/value.ts';
import { type Endpoint, OPENAI_HOST } from './endpoint.ts';
import type { ChatBody, Rejection } from './send-chat.ts';
import type { StreamWatch } from './stream-chat.ts';

export interface ChatRequest {
  messages: ChatBody['messages'];
  /** Offered as `response_format`. Endpoints may reject or ignore it, so the caller still checks the answer. */
  schema?: ValueMap;
  temperature?: number;
  maxTokens?: number;
  tools?: ChatBody['tools'];
  /** Further fields of the request's body, sent as they are. */
  extra?: ValueMap;
  onAttempt?(attempt: number): Promise<void>;
  watch?: StreamWatch;
}

const NAMES_FORMAT = /response.?format|json.?(schema|object|mode)|grammar/i;

/** How one endpoint wants a request written, learnt from what it rejects. */
export class Dialect {
  #limitName: 'max_tokens' | 'max_completion_tokens';
  #limitRenamed = false;
  #format: 'json_schema' | 'json_object' | 'none' = 'json_schema';
  #takesTemperature = true;

  constructor(endpoint: Endpoint) {
    // OpenAI's newer models refuse the old name; many other servers silently ignore the new one.
    this.#limitName = endpoint.host === OPENAI_HOST ? 'max_completion_tokens' : 'max_tokens';
  }

  write(model: string, { messages, schema, temperature, maxTokens, tools, extra }: ChatRequest): ChatBody {
    return {
      model,
      messages,
      tools,
      [this.#limitName]: maxTokens,
      temperature: this.#takesTemperature ? temperature : undefined,
      response_format: schema && this.#responseFormat(schema),
      ...extra,
    };
  }

  /**
   * Changes one thing in how requests are written, if that may help, and names it. Each is changed only once.
   *
   * @param blamesRequest Whether the status says that the body was at fault, as some servers do not say which part.
   */
  adapt(request: ChatRequest, { detail }: Rejection, blamesRequest: boolean): string | undefined {
    if (blamesRequest && request.maxTokens && !this.#limitRenamed && detail.includes(this.#limitName)) {
      if (/unsupported|not (supported|permitted|allowed)|unknown|unrecognized|extra/i.test(detail)) {
        this.#limitName = this.#limitName === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
        this.#limitRenamed = true;
        return `with ${this.#limitName}`;
      }
    }
    if (blamesRequest && request.temperature !== undefined && this.#takesTemperature) {
      if (/temperature/i.test(detail) && /unsupported|not support|deprecated|only/i.test(detail)) {
        this.#takesTemperature = false;
        return 'without temperature';
      }
    }
    if (request.schema && this.#format !== 'none' && (blamesRequest || NAMES_FORMAT.test(detail))) {
      this.#format = this.#format === 'json_schema' && request.schema.type === 'object' ? 'json_object' : 'none';
      return this.#format === 'none' ? 'without response_format' : 'in plain JSON mode';
    }
  }

  #responseFormat(schema: ValueMap): ChatBody['response_format'] {
    if (this.#format === 'json_schema') return { type: 'json_schema', json_schema: { name: 'answer', schema } };
    return this.#format === 'json_object' ? { type: 'json_object' } : undefined;
  }
}
