import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { KEY, MODEL } from './servers.ts';

const ONLY_RESPONSES = 'This model is only supported in v1/responses and not in v1/chat/completions.';

interface Options {
  /** Refuses chat completions, in OpenAI's words. No gateway does that by itself. */
  onlyResponses?: boolean;
  /** So small a model calls a tool only if it must. It must until it has this many results, and then may not. */
  calls?: number;
  /** The first request that has this many results gets no answer. */
  holdAt?: number;
}

/** Passes requests on to a real server, and notes them. */
export async function startRelay(upstream: string, { onlyResponses, calls = 0, holdAt }: Options = {}) {
  const requests: { path: string; body: any; results: number; status?: number; type?: string | null }[] = [];
  const server = createServer(async (incoming, response) => {
    const [path, body] = [incoming.url!, (await json(incoming)) as any];
    const headers = { 'content-type': 'application/json' };
    if (onlyResponses && path !== '/responses') {
      return response.writeHead(404, headers).end(JSON.stringify({ error: { message: ONLY_RESPONSES } }));
    }
    const isResult = ({ role, type }) => role === 'tool' || type === 'function_call_output';
    const request = { path, body, results: (body.messages ?? body.input).filter(isResult).length };
    requests.push(request);
    if (request.results === holdAt && requests.filter(({ results }) => results === holdAt).length === 1) return;
    const forced = body.tools && { tool_choice: request.results < calls ? 'required' : 'none' };
    const reply = await fetch(upstream + path, {
      method: 'POST',
      headers: { ...headers, authorization: incoming.headers.authorization! },
      body: JSON.stringify({ ...body, ...forced }),
    });
    const type = reply.headers.get('content-type');
    Object.assign(request, { status: reply.status, type });
    response.writeHead(reply.status, { 'content-type': type ?? '' });
    for await (const chunk of reply.body ?? []) response.write(chunk);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address() as AddressInfo;
  return { requests, env: { OPENAI_BASE_URL: `http://127.0.0.1:${port}`, OPENAI_API_KEY: KEY, OPENAI_MODEL: MODEL } };
}
