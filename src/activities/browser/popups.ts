import type { CdpMessage } from '../../project/chrome/cdp-link.ts';
import type { OwnTab } from './own-tab.ts';

/** Logs the tabs that the page opens. They live until the returned function is called, at the step's end. */
export function watchPopups({ link, targetId }: OwnTab, log: (text: string) => void): () => Promise<void> {
  const listPopups = () =>
    link.listTabs().then((tabs) => tabs.filter((tab) => tab.openerId === targetId).map((tab) => tab.targetId));
  // Those that are open already are the user's.
  const earlier = listPopups().catch(() => undefined);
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
    opened = false;
    const [spared, popups] = await Promise.all([earlier, listPopups().catch(() => [])]);
    const made = spared ? popups.filter((id) => !spared.includes(id)) : [];
    await Promise.allSettled(made.map((id) => link.call('Target.closeTarget', { targetId: id })));
  };
}
