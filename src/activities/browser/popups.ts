import { attachTab, openLink, openSession } from '../../project/chrome/attach-tab.ts';
import type { CdpMessage } from '../../project/chrome/cdp-link.ts';
import { frontOf, type OwnTab } from './own-tab.ts';
import type { RunningAction } from './running-action.ts';

async function popupsOf({ link }: OwnTab, openerId: string): Promise<string[]> {
  return (await link.listTabs()).filter((tab) => tab.openerId === openerId).map((tab) => tab.targetId);
}

/** Does what opens a popup or a new tab, and moves the step there. */
export async function followPopup(running: RunningAction, open: () => Promise<unknown>): Promise<{ url: string }> {
  const { tab, context } = running;
  const opener = frontOf(tab).targetId;
  const earlier = await popupsOf(tab, opener);
  await open();
  const targetId = await running.poll(async () => (await popupsOf(tab, opener)).find((id) => !earlier.includes(id)));
  const link = targetId && context.target && (await openLink(context.target.cdpPort));
  if (!link) throw new Error(`No new tab opened within ${running.allowed}. If none should, remove "follow".`);
  leavePopup(tab);
  const popup = await attachTab(link, targetId, await openSession(link, targetId)).catch((error) => {
    link.close();
    throw error;
  });
  tab.popup = popup;
  popup.transport.admitInput = (event) => tab.transport.admitInput(event);
  tab.dialogs.answerFor(popup.page);
  await popup.call('Emulation.setFocusEmulationEnabled', { enabled: true });
  await popup.page.waitForLoadState('domcontentloaded', running.limits);
  return { url: popup.page.url() };
}

/** Moves the step back to pawl's own tab. The popup stays open until the step ends. */
export function leavePopup(tab: OwnTab): void {
  tab.popup?.link.close();
  tab.popup = undefined;
}

/** Logs the tabs that the page opens. They live until the returned function is called, at the step's end. */
export function watchPopups(tab: OwnTab, log: (text: string) => void): () => Promise<void> {
  const { link, targetId } = tab;
  // Those that are open already are the user's.
  const earlier = popupsOf(tab, targetId).catch(() => undefined);
  let opened = false;
  const listen = ({ method, params }: CdpMessage) => {
    if (method !== 'Page.windowOpen') return;
    opened = true;
    log(`The page opened ${params?.url} in a new tab. An action with follow: true goes on there.`);
  };
  link.on('message', listen);
  return async () => {
    link.off('message', listen);
    leavePopup(tab);
    if (!opened) return;
    opened = false;
    const [spared, popups] = await Promise.all([earlier, popupsOf(tab, targetId).catch(() => [])]);
    const made = spared ? popups.filter((id) => !spared.includes(id)) : [];
    await Promise.allSettled(made.map((id) => link.call('Target.closeTarget', { targetId: id })));
  };
}
