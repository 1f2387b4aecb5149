import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { flawIn } from './conversation-rules.ts';
import { eventsOf, flawInResponsesBody, responseOf } from './responses-api.ts';

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: any;
  /** When it arrived, by `performance.now()`. */
  at: number;
}

/** An answer's text; a completion in detail; a stream's deltas; any HTTP response; or a connection that is cut. */
export type ModelReply =
  | string
  | { message: Record<string, unknown>; finish?: string; usage?: Record<string, unknown> | null }
  | { deltas: Record<string, unknown>[] }
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | { drop: true };

export type ModelTurn = ModelReply | ((request: ModelRequest) => ModelReply | Promise<ModelReply>);

/** A reply that calls tools, each given as `[name, arguments]`. */
export function calling(...calls: [name: string, args?: unknown][]) {
  const tool_calls = calls.map(([name, args = {}]) => ({
    id: `call_${randomUUID().slice(0, 8)}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));
  return { message: { content: null, tool_calls }, finish: 'tool_calls' };
}

/**
 * An OpenAI-compatible server on loopback, with both APIs, closed when the test ends. It plays one turn for each request and then
 * repeats the last. A completion counts 10 tokens in and 5 out, unless it has its own `usage`. Like the real ones, it
 * answers a malformed conversation with 400; that takes no turn, and is told in `rejected`.
 */
export async function startModel(...script: ModelTurn[]) {
  const model = await serveModel(...script);
  onTestFinished(model.close);
  return model;
}

/** `startModel` for where no single test owns it. */
export async function serveModel(...script: ModelTurn[]) {
  const requests: ModelRequest[] = [];
  const rejected: string[] = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming).catch(() => null);
    const request = { path: incoming.url!, headers: incoming.headers, body, at: performance.now() };
    const flaw = isForResponses(request) ? flawInResponsesBody(body) : flawIn(body);
    if (flaw) {
      rejected.push(flaw);
      return respond(
        response,
        { status: 400, body: { error: { message: flaw, type: 'invalid_request_error' } } },
        request,
      );
    }
    const turn = script[Math.min(requests.push(request), script.length) - 1]!;
    respond(response, typeof turn === 'function' ? await turn(request) : turn, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    url,
    requests,
    rejected,
    close,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'test-key', OPENAI_MODEL: 'test-model' },
  };
}

const isForResponses = ({ path }: ModelRequest) => path.endsWith('/responses');

function respond(response: ServerResponse, reply: ModelReply, request: ModelRequest): void {
  if (typeof reply === 'string') {
    respond(response, { message: { content: reply } }, request);
  } else if ('drop' in reply) {
    response.destroy();
  } else if ('deltas' in reply) {
    sendDeltas(response, reply.deltas, 'stop', null);
  } else if ('message' in reply) {
    const { message, finish = 'stop', usage = { prompt_tokens: 10, completion_tokens: 5 } } = reply;
    const choices = [{ index: 0, message: { role: 'assistant', ...message }, finish_reason: finish }];
    const body = { object: 'chat.completion', model: request.body?.model, choices, usage };
    if (isForResponses(request)) {
      const whole = responseOf(request.body, message, finish, usage);
      if (request.body.stream)
        sendEvents(
          response,
          eventsOf(whole).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}`),
        );
      else respond(response, { status: 200, body: whole }, request);
    } else if (request.body?.stream) stream(response, message, finish, usage);
    else respond(response, { status: 200, body }, request);
  } else {
    const isText = typeof reply.body === 'string';
    response.writeHead(reply.status, { 'content-type': isText ? 'text/html' : 'application/json', ...reply.headers });
    response.end(isText ? reply.body : JSON.stringify(reply.body));
  }
}

/** Sends the text and each call's arguments in two pieces. */
function stream(response: ServerResponse, { content, tool_calls = [], ...rest }: any, finish: string, usage: unknown) {
  const halves = (text: string) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];
  const deltas = [
    rest,
    ...halves(content ?? '').map((content) => ({ content })),
    ...(tool_calls as any[]).flatMap(({ id, function: { name, arguments: args } }, index) => {
      const [head, tail] = halves(args);
      const pieces = [{ id, function: { name, arguments: head } }, { function: { arguments: tail } }];
      return pieces.map((piece) => ({ tool_calls: [{ index, ...piece }] }));
    }),
  ];
  sendDeltas(response, deltas, finish, usage);
}

function sendDeltas(response: ServerResponse, deltas: unknown[], finish: string, usage: unknown) {
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ delta: {}, finish_reason: finish }] },
    { choices: [], usage },
  ];
  sendEvents(response, [...chunks.map((chunk) => `data: ${JSON.stringify(chunk)}`), 'data: [DONE]']);
}

function sendEvents(response: ServerResponse, events: string[]) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `${event}\n\n`).join(''));
}
