import type { Page, Request, Response } from 'playwright-core';
import { matchesUrl } from '../../project/browser/url-glob.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import type { Action } from './action-schema.ts';
import type { ActionScope } from './action-scope.ts';

export type ResponseListener = ReturnType<typeof listenForResponse>;

/** Catches the first reply to a matching request that is sent from now on. */
export function listenForResponse(page: Page, { response: glob, method }: Action<'response'>) {
  const sent = new Set<Request>();
  const others = new Set<string>();
  let reply: Promise<ValueMap> | undefined;

  const onRequest = (request: Request) => {
    const methodFits = !method || request.method() === method.toUpperCase();
    if (methodFits && matchesUrl(glob, request.url())) sent.add(request);
    else if (['xhr', 'fetch', 'document'].includes(request.resourceType())) others.add(describe(request));
  };
  const onResponse = (response: Response) => {
    if (reply || !sent.has(response.request())) return;
    // Read at once: Chrome drops the body when the page moves on.
    reply = readReply(response);
    reply.catch(() => {});
  };
  page.on('request', onRequest).on('response', onResponse);

  return {
    stop: () => void page.off('request', onRequest).off('response', onResponse),
    async wait(scope: ActionScope): Promise<ValueMap> {
      const answer = await scope.poll(() => reply);
      if (answer) return answer;
      const [request] = sent;
      if (request) {
        const failure = request.failure()?.errorText;
        throw new Error(
          `${describe(request)} ${failure ? `failed: ${failure}` : `had no answer after ${scope.allowed}`}.`,
        );
      }
      const seen = [...others].slice(-5).join(', ') || 'nothing';
      throw new Error(`No request matched within ${scope.allowed}. The page sent ${seen}.`);
    },
  };
}

const describe = (request: Request) => `${request.method()} ${request.url().replace(/\?.*/, '')}`;

async function readReply(response: Response): Promise<ValueMap> {
  const status = response.status();
  const hasBody = status !== 204 && (status < 300 || status >= 400);
  const text = hasBody ? await response.text() : '';
  return { status, text, json: parseJson(text) };
}

function parseJson(text: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
