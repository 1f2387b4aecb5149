import { createInterface } from 'node:readline';
import { chooseProxy } from '../../activities/http/choose-proxy.ts';
import { networkCause } from '../../activities/http/network-cause.ts';
import { Transport } from '../../activities/http/transport.ts';
import type { Variables } from '../../project/folder/variable-kinds.ts';
import { clip } from '../../protocol/clip.ts';
import { orUndefined } from '../../protocol/errors.ts';
import { isMap, type Value } from '../../protocol/value.ts';

const SILENCE_MS = 30_000;

export interface Call {
  url: string;
  /** The environment, for its proxy. */
  env: Variables;
  signal: AbortSignal;
  headers?: Record<string, string>;
  /** Makes it a POST. */
  json?: unknown;
  /** How long the service may say nothing before it counts as gone. */
  silenceMs?: number;
}

/** The service answered, but not with a 2xx. */
export class Refused extends Error {
  readonly status: number;

  constructor(host: string, status: number, body: string) {
    const parsed: Value | undefined = orUndefined(() => JSON.parse(body));
    const why = isMap(parsed) ? String(parsed.description ?? parsed.error ?? '') : '';
    super(`${host} answered ${status}${why && `: ${clip(why, 200)}`}.`);
    this.status = status;
  }
}

/** The lines of a reply, as they come. An error names only the host, since a path may hold a secret. */
export async function* linesFrom({ url: address, env, signal, headers, json, silenceMs = SILENCE_MS }: Call) {
  signal.throwIfAborted();
  const url = new URL(address);
  const ended = new AbortController();
  const end = () => ended.abort(signal.reason);
  const silence = setTimeout(() => ended.abort(new Error(`it was silent for ${silenceMs / 1000} s`)), silenceMs);
  signal.addEventListener('abort', end);
  try {
    const body = json === undefined ? undefined : Buffer.from(JSON.stringify(json));
    const method = body ? 'POST' : 'GET';
    const request = { url, method, body, headers: { ...headers, ...(body && { 'content-type': 'application/json' }) } };
    const transport = await Transport.open({ fresh: false });
    const reply = await transport.send(request, chooseProxy(url, { env }), ended.signal);
    reply.body.on('error', () => {});
    if (reply.statusCode >= 300) throw new Refused(url.host, reply.statusCode, await reply.body.text());
    // Without a listener, an error that comes after the last line was read would end the process.
    for await (const line of createInterface({ input: reply.body }).on('error', () => {})) {
      silence.refresh();
      if (line) yield line;
    }
  } catch (error) {
    if (error instanceof Refused) throw error;
    throw new Error(`${url.host} cannot be used: ${networkCause(ended.signal.reason ?? error)}.`);
  } finally {
    clearTimeout(silence);
    signal.removeEventListener('abort', end);
    ended.abort();
  }
}

/** A whole reply as JSON; undefined if it is something else. */
export async function jsonFrom(call: Call): Promise<unknown> {
  let text = '';
  for await (const line of linesFrom(call)) text += `${line}\n`;
  return orUndefined(() => JSON.parse(text));
}
