import OpenAI, { APIError, type ClientOptions } from 'openai';
import type { ChatCompletionCreateParamsNonStreaming } from 'openai/resources/chat/completions';
import { Agent, fetch } from 'undici';
import { formatDuration } from '../../plan/duration.ts';
import { messageOf } from '../../protocol/errors.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import type { Mask } from '../step/secrets.ts';
import { LONGEST_TIMER_MS, type StepContext } from '../step-runner.ts';
import { headOf } from '../value-text.ts';
import type { Endpoint } from './endpoint.ts';
import { parseReply, type Reply } from './reply.ts';
import { gatherStream, type StreamWatch } from './stream-chat.ts';

export type ChatBody = ChatCompletionCreateParamsNonStreaming;

/** Why a request brought no reply. */
export interface Rejection {
  /** Absent if no response came. */
  status?: number;
  /** Whether a reply of status 200 reports an error. */
  isError?: boolean;
  /** The endpoint's own words, with its error code. */
  detail: string;
  headers?: Headers;
}

const MAX_DETAIL = 500;
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** The package's client, kept from reading the worker's environment and from retrying by itself. */
class Client extends OpenAI {
  constructor({ baseUrl, apiKey, organization, project }: Endpoint) {
    super({
      baseURL: baseUrl,
      apiKey: apiKey ?? 'none',
      adminAPIKey: null,
      organization: organization ?? null,
      project: project ?? null,
      logLevel: 'off',
      maxRetries: 0,
      timeout: LONGEST_TIMER_MS,
      ...({ fetch, fetchOptions: { dispatcher } } as unknown as ClientOptions),
    });
    this._options.defaultHeaders = apiKey ? {} : { Authorization: null };
  }

  /** The package keeps only a body's `error` member, which many servers do not have. */
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    return new APIError(status, body ?? { message: text }, undefined, headers);
  }
}

/** Makes exactly one request. It throws only when the signal aborts. */
export async function sendChat(
  endpoint: Endpoint,
  body: ChatBody,
  { signal: stop, mask }: StepContext,
  { timeoutMs = LONGEST_TIMER_MS, watch }: { timeoutMs?: number; watch?: StreamWatch } = {},
): Promise<{ reply: Reply } | { rejection: Rejection }> {
  const overdue = new AbortController();
  const timer = setTimeout(() => overdue.abort(), Math.min(timeoutMs, LONGEST_TIMER_MS));
  const signal = AbortSignal.any([stop, overdue.signal]);
  const { completions } = new Client(endpoint).chat;
  try {
    if (watch) {
      const streamed = { ...body, stream: true as const, stream_options: { include_usage: true } };
      const reply = parseReply(await gatherStream((signal) => completions.create(streamed, { signal }), watch, signal));
      return reply ? { reply } : { rejection: { detail: 'its stream is not a chat completion' } };
    }
    const { data, response } = await completions.create(body, { signal }).withResponse();
    const reply = parseReply(data);
    return reply ? { reply } : { rejection: rejectionIn(data, response, mask) };
  } catch (error) {
    stop.throwIfAborted();
    if (overdue.signal.aborted) return { rejection: { detail: `it took over ${formatDuration(timeoutMs)}` } };
    if (error instanceof APIError && error.status) {
      return { rejection: { status: error.status, detail: detailOf(error.error, mask), headers: error.headers } };
    }
    return { rejection: { detail: rootCause(error) } };
  } finally {
    clearTimeout(timer);
  }
}

/** Gateways report a provider's failure inside a 200, with the true status as the error's code. */
function rejectionIn(body: unknown, { status, headers }: Response, mask: Mask): Rejection {
  const isError = isMap(body) && isMap(body.error);
  const code = isMap(body) && isMap(body.error) ? Number(body.error.code) : 0;
  return { status: code >= 400 && code < 600 ? code : status, detail: detailOf(body, mask), headers, isError };
}

function detailOf(body: unknown, mask: Mask): string {
  const outer = (Array.isArray(body) ? body[0] : body) as Value | undefined;
  const error = isMap(outer) ? (outer.error ?? outer) : outer;
  const words = (isMap(error) ? (error.message ?? error.detail ?? error) : error) ?? '';
  const code = isMap(error) ? [error.code, error.type].find((name) => typeof name === 'string') : undefined;
  const text = (typeof words === 'string' ? words : JSON.stringify(words)).replace(/\s+/g, ' ').trim();
  return `${headOf(text, MAX_DETAIL, mask) || 'no reason given'}${code ? ` (${code})` : ''}`;
}

function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : messageOf(error);
}
