import {
  type AttachedTab,
  attachTab,
  closeTabAt,
  openSession,
  removeTab,
  tabAnswers,
} from '../../project/chrome/attach-tab.ts';
import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import type { CdpLink } from '../../project/chrome/cdp-link.ts';
import { emulateDevice } from '../../project/chrome/emulate-device.ts';
import { tabMemory } from '../../project/chrome/tab-memory.ts';
import type { Project } from '../../project/folder/project.ts';
import { poll, untilAborted } from '../../project/system/poll.ts';
import { messageOf } from '../../protocol/errors.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { Dialogs } from './dialogs.ts';
import { Gate } from './gate/gate.ts';
import { RESTART_WAIT_MS, reachChrome } from './ready-chrome.ts';

const FIRST_USE_WAIT_MS = 1000;

export interface OwnTab extends AttachedTab {
  device: BrowserTarget['device'];
  dialogs: Dialogs;
  gate: Gate;
  /** The platform of the tab's latest step. Several platforms may share a profile. */
  platform: string;
  popup?: AttachedTab;
  /** A secret was typed into a field that shows it, and no page has been opened since. */
  showsSecret?: boolean;
}

/** The tab that actions work in: the popup that the step has followed, for as long as that is open. */
export const frontOf = (tab: OwnTab): AttachedTab => (tab.popup && !tab.popup.link.closed.aborted ? tab.popup : tab);

/** The tabs that this worker is attached to, by the file in which each is remembered. */
const kept = new Map<string, OwnTab>();

/** pawl's tab in the target's Chrome: the one that this worker has, else the one noted on disk, else a new one. */
export async function ownTab(target: BrowserTarget, context: StepContext): Promise<OwnTab> {
  const memory = tabMemory(context.project, target);
  const known = kept.get(memory.file);
  if (known && !known.link.closed.aborted && known.device === target.device) {
    known.platform = target.platform;
    return known;
  }
  known?.link.close();

  const link = await reachChrome(target, memory.read() ? RESTART_WAIT_MS : FIRST_USE_WAIT_MS, context);
  try {
    const tab = await untilAborted(takeTab(link, target, context), context.signal);
    kept.set(memory.file, tab);
    return tab;
  } catch (cause) {
    const lost = link.closed.aborted;
    link.close();
    context.signal.throwIfAborted();
    const message = `Could not attach to the Chrome for "${target.platform}": ${messageOf(cause)}`;
    throw new StepError(message, { code: lost ? 'interrupted' : 'error' }, { cause });
  }
}

/**
 * Closes pawl's tab, so that nothing that it was doing can still happen. False if Chrome could not be reached,
 * for which `patient` waits as for a restart.
 */
export async function closeTab(project: Project, target: BrowserTarget, { patient = false } = {}): Promise<boolean> {
  const memory = tabMemory(project, target);
  const known = kept.get(memory.file);
  known?.link.close();
  const targetId = known?.targetId ?? memory.read()?.targetId;
  if (!targetId) return true;
  return (await poll(() => closeTabAt(target.cdpPort, targetId), patient ? RESTART_WAIT_MS : 0)) ?? false;
}

/** Lets go of the kept tab, so that only the remembered one counts. */
export function disownTab(project: Project, target: BrowserTarget): void {
  const { file } = tabMemory(project, target);
  kept.get(file)?.link.close();
  kept.delete(file);
}

/** Lets go of every browser but those of the platforms in `inUse`. Chrome and its tabs stay open. */
export async function disconnectBrowsers(inUse: string[] = []): Promise<void> {
  const idle = [...kept].filter(([, { platform }]) => !inUse.includes(platform));
  for (const [file] of idle) kept.delete(file);
  await Promise.allSettled(idle.map(([, tab]) => tab.page.context().browser()?.close()));
}

async function takeTab(link: CdpLink, target: BrowserTarget, context: StepContext): Promise<OwnTab> {
  const memory = tabMemory(context.project, target);
  const earlier = memory.read();
  let targetId = earlier?.targetId;
  if (!targetId || !(await tabAnswers(link, targetId))) {
    if (targetId) await removeTab(link, targetId);
    targetId = await link.createTab({ background: true });
    memory.write({ targetId, url: earlier?.url });
  }
  const sessionId = await openSession(link, targetId);
  const gate = await Gate.at(link, targetId, sessionId);
  const tab = await attachTab(link, targetId, sessionId);
  const dialogs = new Dialogs(tab.page);
  await Promise.all([
    // Editors take no input, and timers slow down, in a page that thinks it is in the background.
    tab.call('Emulation.setFocusEmulationEnabled', { enabled: true }),
    emulateDevice(tab, target.device),
  ]);
  return { ...tab, device: target.device, platform: target.platform, dialogs, gate };
}

const UNSEEN = { format: 'jpeg', quality: 0, maxWidth: 1, maxHeight: 1, everyNthFrame: 2 ** 30 };

/**
 * A tab that the user has covered draws one frame a second, and every click waits for two. Chrome draws it at full
 * speed for a screencast, without bringing it to the front. Yields what ends that.
 */
export function keepDrawing(tab: OwnTab): () => void {
  const tryTo = (method: string, params = {}) => void tab.call(method, params).catch(() => {});
  tryTo('Page.startScreencast', UNSEEN);
  return () => tryTo('Page.stopScreencast');
}
