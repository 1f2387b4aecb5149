import { setTimeout as sleep } from 'node:timers/promises';
import { attachTab, openSession, removeTab } from '../../../project/chrome/attach-tab.ts';
import { type BrowserTarget, findTarget, type Login } from '../../../project/chrome/browser-targets.ts';
import { CdpLink } from '../../../project/chrome/cdp-link.ts';
import { probeChrome } from '../../../project/chrome/chrome.ts';
import { isLoggedOutUrl, isOnSite, showsLogin } from '../../../project/chrome/login-state.ts';
import { refusedPage } from '../../../project/chrome/tab-memory.ts';
import { environmentOf } from '../../../project/folder/dot-env.ts';
import { poll, untilAborted } from '../../../project/system/poll.ts';
import { messageOf, PawlError } from '../../../protocol/errors.ts';
import { startChrome } from '../../browser/start-chrome.ts';
import { listInbox, settleItem } from '../../inbox/inbox.ts';
import { logInToPractice } from '../../runs/practice.ts';
import type { Session } from '../../session.ts';
import type { LoginOptions, LoginResult } from '../../types.ts';

const GLANCE_MS = 1000;

export async function logIn(session: Session, platform: string, options: LoginOptions): Promise<LoginResult> {
  await (options.practice ? logInToPractice(session) : logInByHand(session, platform, options));

  const resumed = new Set<string>();
  for (const item of await waitingFor(session, platform, options)) {
    try {
      resumed.add((await settleItem(session, item, { kind: 'login' })).runId);
    } catch (error) {
      // The run has ended or gone on since the inbox was read.
      if (!(error instanceof PawlError && error.code === 'already-settled')) throw error;
    }
  }
  return { platform, resumed: [...resumed] };
}

async function waitingFor(session: Session, platform: string, { practice }: LoginOptions) {
  const items = await listInbox(session);
  return items.filter((item) => item.kind === 'login' && item.platform === platform && !item.practice === !practice);
}

async function logInByHand(session: Session, platform: string, options: LoginOptions): Promise<void> {
  const env = environmentOf(session.project);
  const target = findTarget(session.project, platform, env);
  if (!target.login) {
    // A `waitFor` with `login` has paused these runs, and will look again.
    if ((await waitingFor(session, platform, options)).length > 0) return;
    throw new PawlError(
      'usage',
      `pawl cannot tell when "${platform}" is logged in. In config/browser-targets.json, give it ` +
        '"login": {"url": …, "loggedIn": …, "loggedOut": […]}, or just log in by hand in its Chrome.',
    );
  }
  await startChrome(target, env);
  await waitForPerson(target, target.login, refusedPage(session.project, target).read()?.url, options);
}

/**
 * Opens the login page and waits for the login. It takes a new tab, since runs may need the steps' tab meanwhile.
 * @param refused A page that has turned a run away.
 */
async function waitForPerson(
  target: BrowserTarget,
  login: Login,
  refused: string | undefined,
  { onPage }: LoginOptions,
): Promise<void> {
  const chrome = await probeChrome(target.cdpPort);
  const retry = `Run \`pawl login ${target.platform}\` again.`;
  if (!chrome) throw new PawlError('environment', `Chrome on port ${target.cdpPort} has quit. ${retry}`);
  const link = await CdpLink.open(chrome.endpoint);
  try {
    const targetId = await link.createTab({ background: false });
    const { page } = await attachTab(link, targetId, await openSession(link, targetId));
    // With a listener, Playwright leaves dialogs to the person.
    page.on('dialog', () => {});
    const tabsPastLogin = async () =>
      (await link.listTabs())
        .filter((tab) => tab.targetId !== targetId && isOnSite(login, tab.url) && !isLoggedOutUrl(login, tab.url))
        .map((tab) => `${tab.targetId} ${tab.url}`);
    const seen = new Set(await tabsPastLogin());
    // Without `loggedIn`, a stop at another site's sign-on page is not yet a login.
    const isShown = async () =>
      (login.loggedIn !== undefined || isOnSite(login, page.url())) && showsLogin(page, login);
    // Some sites show their login form to whoever is logged in already, so another page has to tell.
    const otherPages = [refused, login.loggedIn && new URL('.', login.url).href].filter((url) => url !== undefined);
    const tryAfresh = async () => {
      await page.goto(login.url);
      if (await isShown()) return true;
      for (const url of otherPages) {
        const hasLoaded = (await page.goto(url).catch(() => undefined))?.ok();
        // A page's script may yet draw the sign, or lead to the login page.
        await sleep(GLANCE_MS);
        if (hasLoaded && (await isShown())) return true;
      }
      if (otherPages.length > 0) await page.goto(login.url);
      return false;
    };
    let isLoggedIn = await tryAfresh();
    if (!isLoggedIn) onPage?.({ url: login.url, headless: chrome.headless, cdpPort: target.cdpPort });

    const loggedIn = async () => {
      // The person may prefer a tab that was already open, which this one does not notice by itself.
      const moved = (await tabsPastLogin()).filter((tab) => !seen.has(tab));
      for (const tab of moved) seen.add(tab);
      if (moved.length > 0) isLoggedIn = await tryAfresh().catch(() => false);
      return isLoggedIn || isShown();
    };
    await untilAborted(poll(loggedIn, Number.POSITIVE_INFINITY, link.closed), link.closed);
    await removeTab(link, targetId).catch(() => {});
  } catch (cause) {
    const why = messageOf(link.closed.reason ?? cause)
      .split('\n')[0]
      ?.replace(/^page\.goto: |\.$/g, '');
    throw new PawlError('environment', `"${target.platform}" is not logged in: ${why}. ${retry}`, { cause });
  } finally {
    link.close();
  }
}
