import { openSession } from '../../project/chrome/attach-tab.ts';
import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import type { CdpLink, CdpMessage, TabInfo } from '../../project/chrome/cdp-link.ts';
import { untilAborted } from '../../project/system/poll.ts';
import type { Paused } from '../browser/gate/requests.ts';
import { RESTART_WAIT_MS, reachChrome } from '../browser/ready-chrome.ts';
import { decodeLoosely } from '../data/decode.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { askSiteItself, renderPage } from './render-page.ts';
import { isHtml, type LoadedPage } from './shown-words.ts';

const KEPT_MS = 30_000;

/** A tab that nobody sees and that draws nothing. It ends with its link. */
interface HiddenTab {
  link: CdpLink;
  sessionId: string;
  idle: NodeJS.Timeout;
}

/** By profile. */
const kept = new Map<string, HiddenTab>();

/** Loads a page with the profile's login, and without disturbing the step's own tab. */
export async function lookInBrowser(url: string, render: boolean, target: BrowserTarget, context: StepContext) {
  const known = kept.get(target.profile);
  const tab = known && !known.link.closed.aborted ? known : await openHiddenTab(target, context);
  kept.set(target.profile, tab);
  tab.idle.refresh();
  const answer = await untilAborted(fetchInTab(tab, url), AbortSignal.any([context.signal, tab.link.closed])).catch(
    (error) => {
      tab.link.close();
      throw error;
    },
  );
  const hasScripts = answer.status < 300 && isHtml(answer.served) && /<script/i.test(answer.served.text);
  return render && hasScripts ? { ...answer, rendered: await renderPage(tab.link, url, target, context) } : answer;
}

/** A command that has looked calls this, or the tab's link would keep it from ending. */
export function closeHiddenTab({ profile }: BrowserTarget): void {
  kept.get(profile)?.link.close();
}

async function openHiddenTab(target: BrowserTarget, context: StepContext): Promise<HiddenTab> {
  const link = await reachChrome(target, RESTART_WAIT_MS, context);
  const idle = setTimeout(() => link.close(), KEPT_MS).unref();
  const { targetId } = await link.call<TabInfo>('Target.createTarget', {
    url: 'about:blank',
    hidden: true,
    background: true,
  });
  const sessionId = await openSession(link, targetId);
  const patterns = [{ resourceType: 'Document', requestStage: 'Response' }];
  await Promise.all([askSiteItself(link, sessionId), link.call('Fetch.enable', { patterns }, sessionId)]);
  return { link, sessionId, idle };
}

/** Goes to the URL as a person would, takes the answer, and calls the visit off before any of it is shown. */
async function fetchInTab({ link, sessionId }: HiddenTab, url: string): Promise<LoadedPage> {
  const call = <Result>(method: string, params: CdpMessage['params']) => link.call<Result>(method, params, sessionId);
  const unreached = (why = 'no answer') => new StepError(`${url} could not be loaded (${why}).`);
  let hear = (_: CdpMessage) => {};
  let navigation: Promise<unknown> | undefined;
  const paused = await new Promise<Paused>((resolve, reject) => {
    hear = ({ method, params }) => {
      if (method !== 'Fetch.requestPaused') return;
      const { requestId, responseStatusCode } = params as unknown as Paused;
      if (/^30[12378]$/.test(String(responseStatusCode))) call('Fetch.continueRequest', { requestId }).catch(reject);
      else resolve(params as unknown as Paused);
    };
    link.on('message', hear);
    navigation = call<{ errorText?: string }>('Page.navigate', { url }).then(
      ({ errorText }) => reject(unreached(errorText)),
      reject,
    );
  }).finally(() => link.off('message', hear));

  const { requestId, request, responseStatusCode: status, responseHeaders = [] } = paused;
  if (status === undefined) throw unreached(paused.responseErrorReason);
  const { body, base64Encoded } = await call<{ body: string; base64Encoded: boolean }>('Fetch.getResponseBody', {
    requestId,
  });
  await call('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  // Chrome would call the next look off along with this visit, if that began before this one has ended.
  await navigation;
  const type = responseHeaders.find(({ name }) => name.toLowerCase() === 'content-type')?.value ?? '';
  return {
    status,
    served: {
      url: request.url,
      type,
      text: base64Encoded ? decodeLoosely({ bytes: Buffer.from(body, 'base64'), contentType: type }) : body,
    },
  };
}
