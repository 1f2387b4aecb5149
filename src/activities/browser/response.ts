import type { Request, Response } from 'playwright-core';
import { type AttachedTab, openSession } from '../../project/chrome/attach-tab.ts';
import type { CdpMessage } from '../../project/chrome/cdp-link.ts';
import { matchesUrl } from '../../project/chrome/url-glob.ts';
import { bestEffort } from '../../project/system/poll.ts';
import type { ValueMap } from '../../protocol/value.ts';
import { decodeLoosely } from '../data/decode.ts';
import { jsonOrNull } from '../value-text.ts';
import type { Action } from './action.ts';
import { frontOf, type OwnTab } from './own-tab.ts';
import type { RunningAction } from './running-action.ts';

const HELD_TYPES = ['XHR', 'Fetch', 'Document'];
const WORKER_PATIENCE_MS = 1000;

interface Watch {
  sent: Set<Request>;
  heldBody?: Buffer;
  reply?: Promise<ValueMap>;
}

type Paused = { requestId: string; request: { url: string; method: string } };

/**
 * Catches the replies that a step's `response` actions ask for. Chrome keeps no body that the page never reads or
 * has navigated away from, so a wanted reply is held back from the page until it has been read here.
 */
export class Responses {
  readonly #own: OwnTab;
  /** The tab that was in front when the listening began. */
  #tab: AttachedTab;
  readonly #watches = new Map<Action<'response'>, Watch>();
  readonly #others = new Set<string>();
  /** A session pauses by one set of patterns, and the tab's own is the gate's. */
  #sessionIds: string[] = [];

  constructor(tab: OwnTab) {
    this.#own = tab;
    this.#tab = tab;
  }

  /** Only requests that are sent from now on count. */
  async listenFor(action: Action<'response'>): Promise<Watch> {
    const known = this.#watches.get(action);
    if (known) return known;
    const watch: Watch = { sent: new Set() };
    if (this.#tab !== frontOf(this.#own)) {
      this.stop();
      this.#watches.clear();
      this.#tab = frontOf(this.#own);
    }
    this.#watches.set(action, watch);
    if (this.#watches.size === 1) {
      this.#tab.page.on('request', this.#onRequest).on('response', this.#onResponse);
      this.#tab.link.on('message', this.#onMessage);
      const patterns = HELD_TYPES.map((resourceType) => ({ resourceType, requestStage: 'Response' }));
      const holdIn = async (targetId: string) => {
        const sessionId = await openSession(this.#tab.link, targetId);
        this.#sessionIds.push(sessionId);
        await this.#tab.link.call('Fetch.enable', { patterns }, sessionId);
      };
      // What a service worker fetches for the page passes only through that worker.
      const workers = this.#own.gate.serviceWorkers.map((id) => bestEffort(holdIn(id), WORKER_PATIENCE_MS));
      await Promise.all([holdIn(this.#tab.targetId), ...workers]);
    }
    return watch;
  }

  async waitFor(running: RunningAction, action: Action<'response'>): Promise<ValueMap> {
    const watch = await this.listenFor(action);
    const answer = await running.poll(() => watch.reply);
    if (answer) return answer;
    const [request] = watch.sent;
    if (!request) {
      const seen = [...this.#others].slice(-5).join(', ') || 'nothing';
      throw new Error(`No request matched within ${running.allowed}. The page sent ${seen}.`);
    }
    const failure = request.failure()?.errorText;
    throw new Error(
      `${describe(request)} ${failure ? `failed: ${failure}` : `had no answer after ${running.allowed}`}.`,
    );
  }

  stop(): void {
    if (this.#watches.size === 0) return;
    this.#tab.page.off('request', this.#onRequest).off('response', this.#onResponse);
    this.#tab.link.off('message', this.#onMessage);
    for (const sessionId of this.#sessionIds.splice(0))
      this.#tab.link.call('Target.detachFromTarget', { sessionId }).catch(() => {});
  }

  #awaiting(method: string, url: string): Watch[] {
    return [...this.#watches]
      .filter(([action]) => (action.method?.toUpperCase() ?? method) === method && matchesUrl(action.response, url))
      .flatMap(([, watch]) => (watch.reply ? [] : [watch]));
  }

  readonly #onRequest = (request: Request) => {
    for (const watch of this.#awaiting(request.method(), request.url())) watch.sent.add(request);
    if (['xhr', 'fetch', 'document'].includes(request.resourceType())) this.#others.add(describe(request));
  };

  readonly #onMessage = async ({ method, params, sessionId = '' }: CdpMessage) => {
    if (method !== 'Fetch.requestPaused' || !this.#sessionIds.includes(sessionId)) return;
    const { requestId, request } = params as Paused;
    const watches = request.method === 'OPTIONS' ? [] : this.#awaiting(request.method, request.url);
    const body = watches.length > 0 ? await this.#readHeld(requestId, sessionId) : undefined;
    for (const watch of watches) watch.heldBody ??= body;
    await this.#tab.link.call('Fetch.continueRequest', { requestId }, sessionId).catch(() => {});
  };

  /** Undefined for a redirect or a failed request. */
  async #readHeld(requestId: string, sessionId: string): Promise<Buffer | undefined> {
    const held = await this.#tab.link.call('Fetch.getResponseBody', { requestId }, sessionId).catch(() => undefined);
    if (!held) return undefined;
    const { body, base64Encoded } = held as { body: string; base64Encoded: boolean };
    return Buffer.from(body, base64Encoded ? 'base64' : 'utf8');
  }

  readonly #onResponse = (response: Response) => {
    for (const watch of this.#watches.values()) {
      if (watch.reply || !watch.sent.has(response.request())) continue;
      watch.reply = readReply(response, watch.heldBody);
      watch.reply.catch(() => {});
    }
  };
}

const describe = (request: Request) => `${request.method()} ${request.url().replace(/\?.*/, '')}`;

async function readReply(response: Response, heldBody?: Buffer): Promise<ValueMap> {
  const status = response.status();
  const hasBody = status !== 204 && (status < 300 || status >= 400);
  const contentType = response.headers()['content-type'] ?? '';
  // Chrome has decoded a body that was not held back. A reply to a commit must not fail the step for a stray byte.
  const text = heldBody ? decodeLoosely({ bytes: heldBody, contentType }) : hasBody ? await response.text() : '';
  return { status, text, json: jsonOrNull(text) };
}
