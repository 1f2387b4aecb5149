import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: any;
  /** When it arrived, by `performance.now()`. */
  at: number;
}

/** An answer's text; a completion in detail; any HTTP response; or a connection that is cut. */
export type ModelReply =
  | string
  | { message: Record<string, unknown>; finish?: string; usage?: Record<string, unknown> | null }
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | { drop: true };

export type ModelTurn = ModelReply | ((request: ModelRequest) => ModelReply | Promise<ModelReply>);

/**
 * An OpenAI-compatible server on loopback, closed when the test ends. It plays one turn for each request and then
 * repeats the last. A completion counts 10 tokens in and 5 out, unless it has its own `usage`.
 */
export async function startModel(...script: ModelTurn[]) {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming).catch(() => null);
    const request = { path: incoming.url!, headers: incoming.headers, body, at: performance.now() };
    const turn = script[Math.min(requests.push(request), script.length) - 1]!;
    respond(response, typeof turn === 'function' ? await turn(request) : turn, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { url, requests, env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'test-key', OPENAI_MODEL: 'test-model' } };
}

function respond(response: ServerResponse, reply: ModelReply, request: ModelRequest): void {
  if (typeof reply === 'string') {
    respond(response, { message: { content: reply } }, request);
  } else if ('drop' in reply) {
    response.destroy();
  } else if ('message' in reply) {
    const { message, finish = 'stop', usage = { prompt_tokens: 10, completion_tokens: 5 } } = reply;
    const choices = [{ index: 0, message: { role: 'assistant', ...message }, finish_reason: finish }];
    const body = { object: 'chat.completion', model: request.body?.model, choices, usage };
    respond(response, { status: 200, body }, request);
  } else {
    const isText = typeof reply.body === 'string';
    response.writeHead(reply.status, { 'content-type': isText ? 'text/html' : 'application/json', ...reply.headers });
    response.end(isText ? reply.body : JSON.stringify(reply.body));
  }
}
