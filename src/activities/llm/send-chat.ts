import OpenAI, { APIError, type ClientOptions } from 'openai';
import type { ChatCompletionCreateParamsNonStreaming } from 'openai/resources/chat/completions';
import * as undici from 'undici';
import { formatDuration, parseDuration } from '../../plan/duration.ts';
import type { Mask } from '../../project/folder/mask.ts';
import { messageOf } from '../../protocol/errors.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { chooseProxy } from '../http/choose-proxy.ts';
import { NO_TIMEOUTS, proxyAgent } from '../http/transport.ts';
import { Intake } from '../intake.ts';
import { LONGEST_TIMER_MS, type StepContext } from '../step-runner.ts';
import { headOf } from '../value-text.ts';
import type { Endpoint } from './endpoint.ts';
import { type ModelReply, parseReply } from './reply.ts';
import { parseResponse } from './responses/reply.ts';
import type { ResponsesBody } from './responses/request.ts';
import { ResponseGatherer } from './responses/stream.ts';
import { ChatGatherer } from './stream-chat.ts';
import { type StreamWatch, watchStream } from './watch-stream.ts';

export type ChatBody = ChatCompletionCreateParamsNonStreaming;
export type Written = { api: 'chat'; body: ChatBody } | { api: 'responses'; body: ResponsesBody; author: string };

/** Why a request brought no reply. */
export interface Rejection {
  /** Absent if no response came. */
  status?: number;
  /** Whether a reply of status 200 reports an error. */
  isError?: boolean;
  /** The endpoint's own words, with its error code. */
  detail: string;
  headers?: Headers;
  /** The wait that the body asks for. */
  waitMs?: number;
}

const MAX_DETAIL = 500;
const PATHS = { chat: '/chat/completions', responses: '/responses' };
/** Such as "Please try again in 1m0.4s", "retry after 45 seconds", or Gemini's field `retryDelay`. */
const WAIT = /(?:(?:retry|try again) (?:in|after) |retryDelay[\\": ]+)((?:[\d.]+ ?[hms][a-z]*)+)/i;
const WAIT_PART = /[\d.]+ ?(ms|[hms])/g;

/** Kept-alive connections, by proxy. */
const dispatchers = new Map<string | undefined, undici.Dispatcher>();

function dispatcherFor(proxy: URL | undefined): undici.Dispatcher {
  const dispatcher =
    dispatchers.get(proxy?.href) ??
    (proxy ? proxyAgent(undici, proxy) : new undici.Agent()).compose(
      (dispatch) => (options, handler) => dispatch({ ...options, ...NO_TIMEOUTS }, handler),
    );
  dispatchers.set(proxy?.href, dispatcher);
  return dispatcher;
}

/** The package's client, kept from reading the worker's environment and from retrying by itself. */
class Client extends OpenAI {
  constructor({ baseUrl, apiKey, organization, project }: Endpoint, proxy: URL | undefined, intake: Intake) {
    const fetch: typeof undici.fetch = async (...request) => {
      const response = await undici.fetch(...request);
      return new undici.Response(
        response.body && intake.paced(response.body, 'Is this the address of a model?'),
        response,
      );
    };
    super({
      baseURL: baseUrl,
      apiKey: apiKey ?? 'none',
      adminAPIKey: null,
      organization: organization ?? null,
      project: project ?? null,
      logLevel: 'off',
      maxRetries: 0,
      timeout: LONGEST_TIMER_MS,
      ...({ fetch, fetchOptions: { dispatcher: dispatcherFor(proxy) } } as unknown as ClientOptions),
    });
    this._options.defaultHeaders = apiKey ? {} : { Authorization: null };
  }

  /** The package keeps only a body's `error` member, which many servers do not have. */
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    return new APIError(status, body ?? { message: text }, undefined, headers);
  }
}

/**
 * Makes exactly one request.
 * @throws StepError if the proxy setting is not valid, and the signal's reason if it aborts.
 */
export async function sendChat(
  endpoint: Endpoint,
  written: Written,
  { signal: stop, mask, env }: StepContext,
  { timeoutMs = LONGEST_TIMER_MS, watch }: { timeoutMs?: number; watch?: StreamWatch } = {},
): Promise<{ reply: ModelReply } | { rejection: Rejection }> {
  const proxy = chooseProxy(new URL(endpoint.baseUrl), { env });
  const overdue = new AbortController();
  const timer = setTimeout(() => overdue.abort(), Math.min(timeoutMs, LONGEST_TIMER_MS));
  const signal = AbortSignal.any([stop, overdue.signal]);
  try {
    const { data, response } = await Intake.during(signal, async (intake) => {
      const client = new Client(endpoint, proxy, intake);
      return watch
        ? { data: await stream(client, written, watch, signal), response: undefined }
        : client.post(PATHS[written.api], { body: written.body, signal }).withResponse();
    });
    const reply = written.api === 'chat' ? parseReply(data) : parseResponse(data, written.author);
    return reply ? { reply } : { rejection: rejectionIn(data, response, mask) };
  } catch (error) {
    stop.throwIfAborted();
    if (overdue.signal.aborted) return { rejection: { detail: `it took over ${formatDuration(timeoutMs)}` } };
    if (error instanceof APIError && error.status) {
      return { rejection: { status: error.status, ...faultIn(error.error, mask), headers: error.headers } };
    }
    // The package throws an error that comes as an event of a stream.
    if (error instanceof APIError && error.error)
      return { rejection: rejectionIn({ error: error.error }, error, mask) };
    return { rejection: { detail: rootCause(error) } };
  } finally {
    clearTimeout(timer);
  }
}

function stream(client: Client, { api, body }: Written, watch: StreamWatch, outer: AbortSignal): Promise<unknown> {
  if (api === 'responses') {
    const open = (signal: AbortSignal) => client.responses.create({ ...body, stream: true }, { signal });
    return watchStream(open, new ResponseGatherer(), watch, outer);
  }
  const open = (signal: AbortSignal) =>
    client.chat.completions.create({ ...body, stream: true, stream_options: { include_usage: true } }, { signal });
  return watchStream(open, new ChatGatherer(), watch, outer);
}

/** Gateways report a provider's failure inside a 200, with the true status as the error's code. */
function rejectionIn(body: unknown, response: { headers?: Headers } | undefined, mask: Mask): Rejection {
  const isError = isMap(body) && isMap(body.error);
  const code = isMap(body) && isMap(body.error) ? Number(body.error.code) : 0;
  return {
    status: code >= 400 && code < 600 ? code : 200,
    ...faultIn(body, mask),
    headers: response?.headers,
    isError,
  };
}

function faultIn(body: unknown, mask: Mask): Pick<Rejection, 'detail' | 'waitMs'> {
  const outer = (Array.isArray(body) ? body[0] : body) as Value | undefined;
  const error = isMap(outer) ? (outer.error ?? outer) : outer;
  const words = (isMap(error) ? (error.message ?? error.detail ?? error) : error) ?? '';
  const codes = isMap(error)
    ? new Set([error.code, error.type].filter((name) => name && typeof name === 'string'))
    : [];
  const named = [...codes].join(', ');
  const text = (typeof words === 'string' ? words : JSON.stringify(words)).replace(/\s+/g, ' ').trim();
  return {
    detail: `${headOf(text, MAX_DETAIL, mask) || 'no reason given'}${named && ` (${named})`}`,
    // A gateway passes a provider's error on as text inside its own, and drops the headers.
    waitMs: waitIn(JSON.stringify(error ?? '')),
  };
}

function waitIn(text: string): number | undefined {
  const wait = WAIT.exec(text)?.[1]?.toLowerCase().replace('milli', 'ms');
  if (!wait) return undefined;
  return (wait.match(WAIT_PART) ?? []).reduce((sum, part) => sum + (parseDuration(part) ?? 0), 0);
}

function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : messageOf(error);
}
