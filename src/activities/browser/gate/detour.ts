import { on } from 'node:events';
import { openSession } from '../../../project/chrome/attach-tab.ts';
import type { CdpLink, CdpMessage, TabInfo } from '../../../project/chrome/cdp-link.ts';
import { IdleSockets } from './idle-sockets.ts';
import { NEVER_CONNECTED, originOf, type Paused } from './requests.ts';

type Header = { name: string; value: string };
type Call = <Result>(method: string, params?: CdpMessage['params']) => Promise<Result>;

/** A response, in the form that DevTools' `Fetch.fulfillRequest` takes. */
export interface Fulfilment {
  responseCode: number;
  responseHeaders: Header[];
  body: string;
}

/**
 * `unsent`: the site needs what only the profile has, such as a certificate, an HTTP login or leave to
 * reach the local network, and has done nothing.
 */
export type DetourOutcome = { answer: Fulfilment } | { error: string } | 'unsent';

/** Whether `detour` can send a request. It cannot upload a file, stream an answer, or act as the origin `null`. */
export function canDetour({ request }: Paused): boolean {
  const isWhole = !request.hasPostData || request.postDataEntries?.every(({ bytes }) => bytes !== undefined);
  return (
    isWhole === true &&
    headerOf(request, 'origin') !== 'null' &&
    !headerOf(request, 'accept')?.includes('text/event-stream')
  );
}

/** The same URL on port 1, which Chrome refuses without connecting. Cookies ignore ports, so it gets the same ones. */
export function deadEndFor(url: string): string {
  return Object.assign(new URL(url), { port: '1' }).href;
}

/** A redirect from `deadEndFor` back to the request's real URL, so that Chrome sends it in the usual way after all. */
export function wayBack({ request }: Paused): Fulfilment {
  const headers = {
    location: request.url,
    'access-control-allow-origin': headerOf(request, 'origin') ?? '*',
    'access-control-allow-credentials': 'true',
  };
  return { responseCode: 307, responseHeaders: listOf(headers), body: '' };
}

/**
 * Sends a paused request, with its own headers, cookies and body, from a browser context made for it. That context
 * shares no connection with any tab, so Chrome has to open a new one.
 * @param mayGo Asked at the last moment.
 */
export async function detour(link: CdpLink, paused: Paused, mayGo: () => boolean): Promise<DetourOutcome> {
  let sent = false;
  let context: { browserContextId: string } | undefined;
  try {
    context = await link.call<typeof context>('Target.createBrowserContext', { disposeOnDetach: true });
    const page = { ...context, url: 'about:blank', hidden: true, background: true };
    const { targetId } = await link.call<TabInfo>('Target.createTarget', page);
    return await exchange(link, await openSession(link, targetId), paused, async () => {
      // Chrome connects ahead of time to wherever a page goes.
      sent = (await new IdleSockets(link, context).close()) && mayGo();
      return sent;
    });
  } catch {
    return sent ? { error: 'Failed' } : 'unsent';
  } finally {
    if (context) link.call('Target.disposeBrowserContext', context).catch(() => {});
  }
}

/** Sends the request from a blank page with the sender's origin and mode, since Chrome tells the site both. */
async function exchange(
  link: CdpLink,
  sessionId: string,
  { request, resourceType }: Paused,
  clearWay: () => Promise<boolean>,
) {
  const call: Call = (method, params) => link.call(method, params, sessionId);
  const home = originOf(headerOf(request, 'origin') ?? headerOf(request, 'referer') ?? '') || originOf(request.url);
  const url = JSON.stringify(request.url);
  const ask =
    resourceType === 'Document'
      ? `Object.assign(document.body.appendChild(document.createElement('form')), { method: 'post', action: ${url} }).submit()`
      : `void fetch(${url}, { method: 'POST', credentials: 'include', redirect: 'manual' })`;
  await Promise.all([call('Network.enable'), call('Fetch.enable', { handleAuthRequests: true })]);
  const messages = on(link, 'message', { signal: link.closed }) as AsyncIterableIterator<[CdpMessage]>;
  let networkId: string | undefined;
  let answered: Paused | undefined;
  // A paused response lacks its cookies. They come in an event of their own, before or after it.
  let cookies: string[] | undefined;
  const loaded = `new Promise((go) => document.readyState === 'complete' ? go() : onload = go)`;
  call('Page.navigate', { url: home })
    .then(() => call('Runtime.evaluate', { expression: `${loaded}.then(() => ${ask})`, userGesture: true }))
    .catch(() => {
      if (networkId === undefined) messages.return?.();
    });

  for await (const [{ method, params = {}, sessionId: from }] of messages) {
    if (method === 'Target.detachedFromTarget' && params.sessionId === sessionId) break;
    if (from !== sessionId) continue;
    if (method === 'Inspector.targetCrashed') break;
    if (method === 'Fetch.authRequired') return 'unsent';
    if (method === 'Network.loadingFailed' && params.requestId === networkId) {
      const error = String(params.errorText);
      return NEVER_CONNECTED.test(error) || params.corsErrorStatus ? 'unsent' : { error };
    }
    if (method === 'Network.responseReceivedExtraInfo' && params.requestId === networkId) {
      cookies = headerOf(params as Paused['request'], 'set-cookie')?.split('\n') ?? [];
    }
    if (method === 'Fetch.requestPaused') {
      const own = params as unknown as Paused;
      const { requestId } = own;
      if (own.responseStatusCode !== undefined) answered = own;
      else if (own.responseErrorReason !== undefined) await call('Fetch.continueRequest', { requestId });
      else if (own.request.method === 'GET') await call('Fetch.fulfillRequest', { requestId, ...BLANK_PAGE });
      else if (!(await clearWay())) return 'unsent';
      else {
        networkId = own.networkId;
        await call('Fetch.continueRequest', { requestId, ...copyOf(request), interceptResponse: true });
      }
    }
    if (answered && cookies) return { answer: await readAnswer(call, answered, cookies) };
  }
  throw new Error('The page of the detour is gone.');
}

const BLANK_PAGE: Fulfilment = {
  responseCode: 200,
  responseHeaders: [{ name: 'content-type', value: 'text/html' }],
  body: '',
};

function copyOf({ method, headers, postDataEntries = [] }: Paused['request']) {
  const body = Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')));
  return { method, headers: listOf(headers), postData: body.toString('base64') };
}

async function readAnswer(call: Call, paused: Paused, cookies: string[]): Promise<Fulfilment> {
  const { requestId, request, responseHeaders = [], responseStatusCode: status = 0 } = paused;
  const kept = [
    // The body comes decoded.
    ...responseHeaders.filter(({ name }) => !/^(content-encoding|content-length|set-cookie)$/i.test(name)),
    ...cookies.map((value) => ({ name: 'set-cookie', value })),
  ];
  const answer = { responseCode: status, responseHeaders: kept, body: '' };
  const location = kept.find(({ name }) => /^location$/i.test(name));
  if (location && [301, 302, 303, 307, 308].includes(status)) {
    // Chrome would resolve a relative location against the dead end's URL.
    location.value = new URL(location.value, request.url).href;
    return answer;
  }
  const { stream: handle } = await call<{ stream: string }>('Fetch.takeResponseBodyAsStream', { requestId });
  const parts: Buffer[] = [];
  for (;;) {
    const part = await call<{ data: string; eof: boolean; base64Encoded?: boolean }>('IO.read', { handle });
    parts.push(Buffer.from(part.data, part.base64Encoded ? 'base64' : 'utf8'));
    if (part.eof) return { ...answer, body: Buffer.concat(parts).toString('base64') };
  }
}

const listOf = (headers: Record<string, string>): Header[] =>
  Object.entries(headers).map(([name, value]) => ({ name, value }));

const headerOf = ({ headers }: Paused['request'], name: string) =>
  Object.entries(headers).find(([given]) => given.toLowerCase() === name)?.[1];
