import type { ValueMap } from '../../protocol/value.ts';
import type { Count } from './cut-prompt.ts';
import { type Endpoint, OPENAI_HOST } from './endpoint.ts';
import { chatMessages, isFromResponses, needsEmptyReasoning, type WireMessage } from './reasoning-echo.ts';
import { responsesBody } from './responses/request.ts';
import type { ChatBody, Rejection, Written } from './send-chat.ts';
import type { StreamWatch } from './watch-stream.ts';

export interface ChatRequest {
  messages: WireMessage[];
  /** Offered as the answer's format. Endpoints may reject or ignore it, so the caller still checks the answer. */
  schema?: ValueMap;
  temperature?: number;
  topP?: number;
  effort?: string;
  maxTokens?: number;
  tools?: ChatBody['tools'];
  /** Further fields of the request's body, sent as they are. */
  extra?: ValueMap;
  /** The count of an earlier request, to which this one only adds. */
  earlier?: Count;
  onAttempt?(attempt: number): Promise<void>;
  watch?: StreamWatch;
}

/** The settings that a model may lack, each with the words by which endpoints name it. */
const OPTIONAL = {
  temperature: /temperature/i,
  topP: /top_p/i,
  effort: /reasoning[_.]effort|support thinking/i,
};
type Optional = keyof typeof OPTIONAL;

const NAMES_FORMAT = /response.?format|json.?(schema|object|mode)|grammar/i;
const UNKNOWN_FIELD = /unsupported|not (supported|permitted|allowed)|unknown|unrecognized|extra/i;
const LACKS_SETTING = /unsupported|not support|deprecated|only|unrecognized/i;
/** The model has levels of effort, and the one asked for is none of them. */
const LISTS_LEVELS = /supported values|must be one of|(unsupported|invalid)[_ ]value/i;
/** OpenAI and LiteLLM name that API. Copilot and Azure only refuse the other. */
const WANTS_RESPONSES =
  /v1\/responses|responses (api|endpoint)|not (supported|accessible).* (in|via) (the )?\/?(v1\/)?chat\/completions|chatCompletion operation does not work|requested operation is unsupported/i;
const KEY_LACKS_RESPONSES = /missing scopes.*responses/i;

/** How one endpoint wants one model's requests written, learnt from what it rejects. */
export class Dialect {
  /** Names the model, since only it can read the reasoning that it has encrypted. */
  readonly #author: string;
  /** The settings that the model does not take. */
  readonly dropped = new Set<Optional>();
  readonly #model: string;
  readonly #isOpenAi: boolean;
  #api?: Written['api'];
  #limitName: 'max_tokens' | 'max_completion_tokens';
  #limitRenamed = false;
  #format: 'json_schema' | 'json_object' | 'none' = 'json_schema';
  #reasoning: 'as-given' | 'always' | 'never' = 'as-given';

  constructor({ host }: Endpoint, model: string) {
    this.#author = `${host}/${model}`;
    this.#model = model;
    this.#isOpenAi = host === OPENAI_HOST;
    // OpenAI's newer models refuse the old name; many other servers silently ignore the new one.
    this.#limitName = this.#isOpenAi ? 'max_completion_tokens' : 'max_tokens';
  }

  write(request: ChatRequest): Written {
    const { messages, schema, maxTokens, tools, extra } = request;
    const taken = <Name extends Optional>(name: Name) => (this.dropped.has(name) ? undefined : request[name]);
    const body = {
      model: this.#model,
      messages,
      tools,
      [this.#limitName]: maxTokens,
      temperature: taken('temperature'),
      top_p: taken('topP'),
      reasoning_effort: taken('effort') as ChatBody['reasoning_effort'],
      response_format: schema && this.#responseFormat(schema),
      ...extra,
    };
    if (this.#apiFor(request) === 'chat') {
      return { api: 'chat', body: { ...body, messages: chatMessages(body.messages, this.#reasoning) } };
    }
    const author = this.#author;
    return { api: 'responses', body: responsesBody(body, this.#reasoning === 'never' ? undefined : author), author };
  }

  /** Changes to the other API, if the rejection asks for that, and names it. That happens only once. */
  switchApi(request: ChatRequest, { status = 0, detail }: Rejection): string | undefined {
    if (this.#api || status < 400) return undefined;
    const isChat = this.#apiFor(request) === 'chat';
    if (!(isChat ? WANTS_RESPONSES : KEY_LACKS_RESPONSES).test(detail)) return undefined;
    this.#api = isChat ? 'responses' : 'chat';
    return isChat ? 'through the Responses API' : 'through chat completions';
  }

  /**
   * Changes one thing in how requests are written, if that may help, and names it. Each is changed only once.
   *
   * @param blamesRequest Whether the status says that the body was at fault, as some servers do not say which part.
   */
  adapt(request: ChatRequest, { detail }: Rejection, blamesRequest: boolean): string | undefined {
    const change = blamesRequest && (this.#adaptReasoning(request, detail) ?? this.#adaptSettings(request, detail));
    if (change) return change;
    if (request.schema && this.#format !== 'none' && (blamesRequest || NAMES_FORMAT.test(detail))) {
      this.#format = this.#format === 'json_schema' && request.schema.type === 'object' ? 'json_object' : 'none';
      return this.#format === 'none' ? 'without response_format' : 'in plain JSON mode';
    }
  }

  #adaptSettings(request: ChatRequest, detail: string): string | undefined {
    if (request.maxTokens && !this.#limitRenamed && detail.includes(this.#limitName) && UNKNOWN_FIELD.test(detail)) {
      this.#limitName = this.#limitName === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
      this.#limitRenamed = true;
      return `with ${this.#limitName}`;
    }
    if (!LACKS_SETTING.test(detail)) return undefined;
    for (const name of Object.keys(OPTIONAL) as Optional[]) {
      if (request[name] === undefined || this.dropped.has(name) || !OPTIONAL[name].test(detail)) continue;
      if (name === 'effort' && LISTS_LEVELS.test(detail)) continue;
      this.dropped.add(name);
      return `without ${name}`;
    }
  }

  #adaptReasoning({ messages }: ChatRequest, detail: string): string | undefined {
    if (this.#reasoning !== 'as-given') return undefined;
    if (/reasoning_content/.test(detail) && /passed back|missing/i.test(detail) && needsEmptyReasoning(messages)) {
      this.#reasoning = 'always';
      return 'with reasoning_content in every reply';
    }
    if (
      /encrypted.content/i.test(detail) ||
      (/reasoning_(content|details)/.test(detail) && UNKNOWN_FIELD.test(detail))
    ) {
      this.#reasoning = 'never';
      return "without the model's earlier reasoning";
    }
  }

  /** OpenAI's newer models call tools only through Responses. Further fields are written for chat completions. */
  #apiFor({ messages, tools, extra = {} }: ChatRequest): Written['api'] {
    if (this.#api) return this.#api;
    if (messages.some((message) => isFromResponses(message, this.#author))) return 'responses';
    const hasOwnFields = Object.keys(extra).some((name) => name !== 'tool_choice');
    return this.#isOpenAi && tools && !hasOwnFields ? 'responses' : 'chat';
  }

  #responseFormat(schema: ValueMap): ChatBody['response_format'] {
    if (this.#format === 'json_schema') return { type: 'json_schema', json_schema: { name: 'answer', schema } };
    return this.#format === 'json_object' ? { type: 'json_object' } : undefined;
  }
}
