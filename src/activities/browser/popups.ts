import type { CdpMessage } from '../../project/browser/cdp-link.ts';
import type { OwnTab } from './own-tab.ts';

/** Logs the tabs that the page opens. They live until the returned function is called, at the step's end. */
export function watchPopups({ link, targetId }: OwnTab, log: (text: string) => void): () => Promise<void> {
  let opened = false;
  const listen = ({ method, params }: CdpMessage) => {
    if (method !== 'Page.windowOpen') return;
    opened = true;
    log(`The page opened ${params?.url} in a new tab. pawl stays in its own; use open to go there.`);
  };
  link.on('message', listen);
  return async () => {
    link.off('message', listen);
    if (!opened) return;
    const popups = (await link.listTabs().catch(() => [])).filter((tab) => tab.openerId === targetId);
    await Promise.allSettled(popups.map((popup) => link.call('Target.closeTarget', { targetId: popup.targetId })));
  };
}
