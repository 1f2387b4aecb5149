import type { Page } from 'playwright-core';
import { bestEffort, poll } from '../system/poll.ts';
import { CdpLink, type CdpMessage } from './cdp-link.ts';
import { probeChrome } from './chrome.ts';
import { prepareInPage } from './in-page.ts';
import { TabTransport } from './tab-transport.ts';

const ANSWER_TIMEOUT_MS = 5000;

export interface AttachedTab {
  targetId: string;
  page: Page;
  link: CdpLink;
  transport: TabTransport;
  /** A DevTools command for this tab alone. What it sets lasts as long as the link. */
  call(method: string, params?: CdpMessage['params'], timeoutMs?: number): Promise<unknown>;
}

/** Connects to the Chrome on a port. Undefined if none answers there. */
export async function openLink(cdpPort: number): Promise<CdpLink | undefined> {
  const chrome = await probeChrome(cdpPort);
  return chrome && CdpLink.open(chrome.endpoint).catch(() => undefined);
}

/** Puts Playwright on one tab, and on no other. The link then serves that tab, and closes when the tab does. */
export async function attachTab(link: CdpLink, targetId: string, sessionId: string): Promise<AttachedTab> {
  const [{ chromium, selectors }, { targetInfo }] = await Promise.all([
    import('playwright-core'),
    link.call<{ targetInfo: unknown }>('Target.getTargetInfo', { targetId }),
  ]);
  link.on('message', ({ method, params }) => {
    if (method === 'Target.detachedFromTarget' && params?.sessionId === sessionId) link.close('The tab was closed.');
  });
  await prepareInPage(selectors);
  const transport = new TabTransport(link, sessionId, targetInfo);
  const browser = await chromium.connectOverCDP(transport, { noDefaults: true, isLocal: true });
  const page = browser.contexts()[0]?.pages()[0];
  if (!page) throw new Error('The tab closed while pawl was attaching to it.');
  page.on('crash', () => link.close('The tab crashed.'));
  return {
    targetId,
    page,
    link,
    transport,
    call: (method, params, timeoutMs) => link.call(method, params, sessionId, timeoutMs),
  };
}

/** Whether a tab responds. It does not if it is gone, crashed, frozen, or held by a dialog that nobody answered. */
export async function tabAnswers(link: CdpLink, targetId: string): Promise<boolean> {
  const sessionId = await openSession(link, targetId).catch(() => undefined);
  if (!sessionId) return false;
  const answer = await bestEffort(link.call('Runtime.evaluate', { expression: '0' }, sessionId), ANSWER_TIMEOUT_MS);
  await link.call('Target.detachFromTarget', { sessionId }).catch(() => {});
  return answer !== undefined;
}

/** Closes a tab, without `beforeunload`, and waits until it is gone. Tabs opened from it may be the user's, and stay. */
export async function removeTab(link: CdpLink, targetId: string): Promise<boolean> {
  const tabs = await link.listTabs();
  if (!tabs.some((tab) => tab.targetId === targetId)) return true;
  // Chrome quits when its last tab closes.
  if (tabs.length === 1) await link.createTab({ background: true });
  await link.call('Target.closeTarget', { targetId }).catch(() => {});
  const isGone = async () => !(await link.listTabs()).some((tab) => tab.targetId === targetId);
  return (await poll(isGone, ANSWER_TIMEOUT_MS)) ?? false;
}

/** Like `removeTab`, over a link of its own. False if that Chrome cannot be reached. */
export async function closeTabAt(cdpPort: number, targetId: string): Promise<boolean> {
  const link = await openLink(cdpPort);
  if (!link) return false;
  const isGone = await removeTab(link, targetId).catch(() => false);
  link.close();
  return isGone;
}

export async function openSession(link: CdpLink, targetId: string): Promise<string> {
  return (await link.call<{ sessionId: string }>('Target.attachToTarget', { targetId, flatten: true })).sessionId;
}
