import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { untilAborted } from '../../project/system/poll.ts';
import { sendPlainNotice } from '../../project/temporal/notices.ts';
import { messageOf, orUndefined } from '../../protocol/errors.ts';
import { EVENT_LIMITS, type WebhookSetting } from '../../protocol/events.ts';
import { megabytes } from '../../protocol/limits.ts';
import { datedRunId } from '../../protocol/names.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { configFor, NO_CONFIG } from './hook-config.ts';
import { SCHEMES } from './signatures.ts';
import { type EventHost, idPartOf, startEvent } from './start-event.ts';
import { judgeDelivery } from './webhook-event.ts';

export interface Hook {
  setting: WebhookSetting;
  /** Absent if it is not set or cannot serve. */
  secret?: string;
}

interface Answer {
  status: number;
  json: object;
}

/** GitHub waits 10 s for an answer. */
const START_PATIENCE_MS = 8000;
const RETRY_AFTER_S = '5';
const COMPLAINT_GAP_MS = 600_000;
const SEND_AGAIN = 'Once that is over, have the event sent again: GitHub and Gitea do not do so by themselves.';

const refusal = (status: number, error: string): Answer => ({ status, json: { error } });
const TOO_LARGE = refusal(413, `The body is larger than ${megabytes(EVENT_LIMITS.bodyBytes)}.`);

/** Serves `POST /hooks/<id>` and nothing else. Until a request has shown the secret, it costs no call. */
export class HookServer {
  /** By the definition's id. */
  hooks = new Map<string, Hook>();
  readonly http: Server;
  readonly #host: EventHost;
  /** By id: when the webhook will have its whole burst again. */
  readonly #restedAt = new Map<string, number>();
  /** By id: when the log last told of a refused signature. */
  readonly #complainedAt = new Map<string, number>();
  #heldBytes = 0;

  constructor(host: EventHost) {
    this.#host = host;
    const { headersMs: headersTimeout, requestMs: requestTimeout, connections } = EVENT_LIMITS;
    this.http = createServer({ headersTimeout, requestTimeout, connectionsCheckingInterval: 1000 });
    this.http.maxConnections = connections;
    // Requests that are sent without waiting for an answer would get round the limit on connections.
    this.http.maxRequestsPerSocket = 1;
    this.http.setTimeout(requestTimeout + START_PATIENCE_MS);
    this.http.on('request', (request, response) => void this.#serve(request, response));
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const held = { bytes: 0 };
    const { status, json } = await this.#answer(request, held).catch((error: unknown) => {
      if (request.complete) console.error(`A webhook's event was not started: ${messageOf(error)}`);
      return refusal(503, 'The event could not be recorded.');
    });
    this.#heldBytes -= held.bytes;
    response.writeHead(status, {
      'content-type': 'application/json',
      connection: 'close',
      ...(status === 405 && { allow: 'POST' }),
      ...((status === 429 || status === 503) && { 'retry-after': RETRY_AFTER_S }),
    });
    response.end(`${JSON.stringify(json)}\n`);
  }

  async #answer(request: IncomingMessage, held: { bytes: number }): Promise<Answer> {
    const [, name = '', search] = /^\/hooks\/([^/?]+)\/?(?:\?(.*))?$/s.exec(request.url ?? '') ?? [];
    const wanted = orUndefined(() => decodeURIComponent(name).normalize());
    const [id, hook] = [...this.hooks].find(([each]) => each.normalize() === wanted) ?? [];
    if (id === undefined || !hook) return refusal(404, 'There is no such webhook.');
    if (request.method !== 'POST') return refusal(405, 'A webhook takes only POST.');
    const { setting, secret } = hook;
    const scheme = SCHEMES[setting.signature];
    const headers = Object.fromEntries(Object.entries(request.headers).map(([key, value]) => [key, String(value)]));
    if (!headers[scheme.header]) return this.#distrust(id, `The header "${scheme.header}" is missing.`);
    if (secret === undefined) return refusal(503, 'The webhook is not ready.');
    if (Number(headers['content-length']) > EVENT_LIMITS.bodyBytes) return TOO_LARGE;
    if ((headers['content-encoding'] ?? 'identity') !== 'identity') return refusal(415, 'The body is compressed.');

    const body = await this.#read(request, held);
    if (!Buffer.isBuffer(body)) return body;
    const fault = scheme.fault({ headers, body }, secret);
    if (fault) return this.#distrust(id, `The header "${scheme.header}" was refused. ${fault}`);
    if (!this.#takeTurn(id)) return refusal(429, 'The webhook gets too many events.');

    const config = configFor(this.#host.project, id, setting);
    if (!config) return this.#turnAway(id, NO_CONFIG, 'validate');
    const judged = judgeDelivery(setting, { headers, body, query: new URLSearchParams(search), secret }, config);
    if ('skipped' in judged) return { status: 200, json: judged };
    if ('unfit' in judged) return refusal(422, judged.unfit);
    const { input, key } = judged;
    const runId = key === undefined ? datedRunId(id, randomUUID()) : `${id}/hook-${idPartOf(key)}`;
    const starting = startEvent(this.#host, { id, runId, input, event: { kind: 'webhook', key } });
    const started = await untilAborted(starting, AbortSignal.timeout(START_PATIENCE_MS));
    return 'refused' in started ? this.#turnAway(id, started.refused, 'status') : { status: 202, json: started };
  }

  /** Anyone can send such requests, so a run of them leaves one line. */
  #distrust(id: string, why: string): Answer {
    const now = performance.now();
    if (now - (this.#complainedAt.get(id) ?? -Infinity) >= COMPLAINT_GAP_MS) {
      this.#complainedAt.set(id, now);
      const advice = `Compare the sender's secret with .env. No other is logged for ${COMPLAINT_GAP_MS / 60_000} minutes.`;
      console.error(`The webhook of "${id}" refused a request. ${why} ${advice}`);
    }
    return refusal(401, why);
  }

  /** Many senders never try again, so a person has to hear of it. */
  async #turnAway(id: string, why: string, command: 'status' | 'validate'): Promise<Answer> {
    console.error(`The webhook of "${id}" refused an event. ${why} ${SEND_AGAIN}`);
    await sendPlainNotice(this.#host.project, this.#host.temporal, {
      id: `refused/${id}/${new Date().toISOString().slice(0, 10)}/${why}`,
      title: `${id}: its webhook refused an event`,
      text: `${why} ${SEND_AGAIN}`,
      advice: `At the computer: ${shellCommand('pawl', command, id)}`,
      workflow: id,
    });
    return refusal(503, why);
  }

  async #read(request: IncomingMessage, held: { bytes: number }): Promise<Buffer | Answer> {
    const chunks: Buffer[] = [];
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      held.bytes += chunk.length;
      this.#heldBytes += chunk.length;
      if (held.bytes > EVENT_LIMITS.bodyBytes) return TOO_LARGE;
      if (this.#heldBytes > EVENT_LIMITS.heldBytes) return refusal(503, 'Too many large bodies are arriving.');
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  /** Only requests that have shown the secret count, so that a stranger's flood cannot use up the sender's share. */
  #takeTurn(id: string): boolean {
    const [now, gapMs] = [performance.now(), 1000 / EVENT_LIMITS.perSecond];
    const restedAt = Math.max(now, this.#restedAt.get(id) ?? 0) + gapMs;
    if (restedAt - now > EVENT_LIMITS.burst * gapMs) return false;
    this.#restedAt.set(id, restedAt);
    return true;
  }
}
