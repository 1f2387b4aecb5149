import { openSession, removeTab } from '../../project/chrome/attach-tab.ts';
import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import type { CdpLink, CdpMessage } from '../../project/chrome/cdp-link.ts';
import { isSameSite } from '../../project/chrome/same-site.ts';
import { tabMemory } from '../../project/chrome/tab-memory.ts';
import { poll, untilAborted } from '../../project/system/poll.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import type { Page } from './shown-words.ts';

/** A page is taken for complete once its text has stayed the same for this long, with no request under way. */
const QUIET_MS = 300;
/** A request that stays open for longer is taken for a long poll, and a text that keeps changing for a ticker. */
const LONGEST_WAIT_MS = 5000;

/** Has a tab go past the cache and any service worker, which may hold an older list. */
export function askSiteItself(link: CdpLink, sessionId: string): Promise<unknown> {
  return Promise.all([
    link.call('Network.enable', {}, sessionId),
    link.call('Network.setCacheDisabled', { cacheDisabled: true }, sessionId),
    link.call('Network.setBypassServiceWorker', { bypass: true }, sessionId),
  ]);
}

/** A page as it is once its scripts have run. That takes a window, since a hidden tab never gets to draw. */
export async function renderPage(
  link: CdpLink,
  url: string,
  target: BrowserTarget,
  context: StepContext,
): Promise<Page> {
  const memory = tabMemory(context.project, target, 'proof');
  // A worker that was killed has left its window open.
  const left = memory.read()?.targetId;
  if (left) await removeTab(link, left);
  const targetId = await link.createTab({ background: true });
  memory.write({ targetId });
  try {
    return await untilAborted(load(link, await openSession(link, targetId), url, context.signal), context.signal);
  } finally {
    await removeTab(link, targetId).catch(() => {});
  }
}

async function load(link: CdpLink, sessionId: string, url: string, signal: AbortSignal): Promise<Page> {
  const call = <Result>(method: string, params = {}) => link.call<Result>(method, params, sessionId);
  const waiting = new Map<unknown, string>();
  let failed: string | undefined;
  let hasLoaded = false;
  const hear = ({ method, params = {}, sessionId: from }: CdpMessage) => {
    if (from !== sessionId) return;
    if (method === 'Page.domContentEventFired') hasLoaded = true;
    if (method === 'Page.javascriptDialogOpening')
      call('Page.handleJavaScriptDialog', { accept: false }).catch(() => {});
    if (method === 'Network.requestWillBeSent' && /^(Document|XHR|Fetch|Script)$/.test(String(params.type))) {
      waiting.set(params.requestId, (params.request as { url: string }).url);
    }
    const address = waiting.get(params.requestId);
    if (address && isSetback(method, params) && isSameSite(address, url)) failed ??= address.replace(/[?#].*/, '');
    if (method === 'Network.loadingFinished' || method === 'Network.loadingFailed') waiting.delete(params.requestId);
  };
  link.on('message', hear);
  try {
    const focus = call('Emulation.setFocusEmulationEnabled', { enabled: true });
    await Promise.all([call('Page.enable'), askSiteItself(link, sessionId), focus]);
    await call('Page.navigate', { url });
    await poll(() => hasLoaded, Number.POSITIVE_INFINITY, signal);
    let [size, since] = [-1, 0];
    const isComplete = async () => {
      const probe = { expression: 'document.documentElement.textContent.length' };
      const { result } = await call<{ result: { value: number } }>('Runtime.evaluate', probe);
      if (result.value !== size || waiting.size > 0) [size, since] = [result.value, performance.now()];
      return performance.now() - since >= QUIET_MS;
    };
    await poll(() => isComplete().catch(() => false), LONGEST_WAIT_MS, signal);
    if (failed) throw new StepError(`${url} did not load whole, as its request to ${failed} failed.`);
    const { root } = await call<{ root: { nodeId: number; documentURL: string } }>('DOM.getDocument', { depth: 0 });
    const { outerHTML } = await call<{ outerHTML: string }>('DOM.getOuterHTML', {
      nodeId: root.nodeId,
      includeShadowDOM: true,
    });
    return { url: root.documentURL, type: 'text/html', text: outerHTML };
  } finally {
    link.off('message', hear);
  }
}

/** Many a page that works gets a 401 or a 404 for something, so those do not count. */
function isSetback(method: string | undefined, params: Record<string, unknown>): boolean {
  if (method === 'Network.loadingFailed') return !params.canceled && !params.blockedReason;
  const { status = 0 } = method === 'Network.responseReceived' ? (params.response as { status: number }) : {};
  return status === 429 || status >= 500;
}
