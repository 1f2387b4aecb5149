import { copyFile, open, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isUrl } from '../../formats/native/browser-actions.ts';
import type { Target } from '../../formats/native/schema/evaluated.ts';
import type { CdpMessage } from '../../project/chrome/cdp-link.ts';
import { inPage } from '../../project/chrome/in-page.ts';
import { wholeOf } from '../../project/chrome/locate.ts';
import { isLoggedOutUrl } from '../../project/chrome/login-state.ts';
import { stateFolder } from '../../project/folder/project.ts';
import type { ValueMap } from '../../protocol/value.ts';
import { saveFile } from '../files/replace-file.ts';
import { resolveGuarded } from '../guarded-path.ts';
import { StepError } from '../step-runner.ts';
import type { Action } from './action.ts';
import { findElement } from './find-element.ts';
import { frontOf } from './own-tab.ts';
import type { RunningAction } from './running-action.ts';
import { statusError, watchTraffic } from './traffic.ts';

export async function download(
  running: RunningAction,
  { download: source, saveTo }: Action<'download'>,
): Promise<ValueMap> {
  const path = resolveGuarded(saveTo, running.context.cwd);
  await saveFile(path, async (draft) => {
    await (isUrl(source) ? fetchTo(running, source, draft) : clickTo(running, source, draft));
    if (!/\.x?html?$/i.test(path) && (await isWebPage(draft))) {
      throw new Error(
        'The site sent a web page in place of the file, so nothing was saved. To keep it, save it as .html.',
      );
    }
    running.signal.throwIfAborted();
  });
  return { path, bytes: (await stat(path)).size };
}

/** Fetches a URL into a file, with the browser's cookies and user agent and through the target's proxy. */
async function fetchTo(running: RunningAction, url: string, file: string): Promise<void> {
  const { page, context } = running;
  const [{ request }, cookies, userAgent] = await Promise.all([
    import('playwright-core'),
    page.context().cookies(),
    inPage(wholeOf(page.mainFrame()), () => navigator.userAgent, null),
  ]);
  const proxy = context.target?.proxy ? proxySettings(context.target.proxy) : undefined;
  const client = await request.newContext({ storageState: { cookies, origins: [] }, userAgent, proxy });
  running.signal.addEventListener('abort', () => client.dispose().catch(() => {}));
  const response = await client.get(url, running.limits);
  const login = context.target?.login;
  if (login && isLoggedOutUrl(login, response.url()))
    throw new StepError(`it led to ${response.url()}`, { code: 'login' });
  if (!response.ok()) throw statusError(response);
  await writeFile(file, await response.body());
}

function proxySettings(proxy: string) {
  const { protocol, host, username, password } = new URL(proxy.includes('://') ? proxy : `http://${proxy}`);
  const credentials = username && { username: decodeURIComponent(username), password: decodeURIComponent(password) };
  return { server: `${protocol}//${host}`, ...credentials };
}

/** Chrome has one download setting for all tabs, so pawl holds it only for this action. */
async function clickTo(running: RunningAction, target: Target, file: string): Promise<void> {
  const { link } = running.tab;
  const { targetId } = frontOf(running.tab);
  const element = await findElement(running, target);
  const folder = stateFolder(running.context.project, 'browser', 'downloads');
  const begun: Record<string, unknown>[] = [];
  const progress = new Map<unknown, Record<string, unknown>>();
  const ownFrames = new Set<unknown>([targetId]);
  let shownInPopup: { url: string; status: number; mimeType: string } | undefined;
  const listen = ({ method, params = {} }: CdpMessage) => {
    if (method === 'Browser.downloadWillBegin') begun.push(params);
    if (method === 'Browser.downloadProgress') progress.set(params.guid, params);
    if (method === 'Page.frameRequestedNavigation') ownFrames.add(params.frameId);
    const popup = method === 'Target.targetCreated' && (params.targetInfo as { targetId: string; openerId?: string });
    if (popup && popup.openerId === targetId) ownFrames.add(popup.targetId);
    const response =
      method === 'Network.responseReceived' && params.type === 'Document' && ownFrames.has(params.frameId);
    if (response && params.frameId !== targetId) shownInPopup = params.response as typeof shownInPopup;
  };
  const own = () => begun.find(({ frameId }) => ownFrames.has(frameId));
  link.on('message', listen);
  try {
    await Promise.all([
      link.call('Target.setDiscoverTargets', { discover: true }),
      link.call('Browser.setDownloadBehavior', { behavior: 'allowAndName', downloadPath: folder, eventsEnabled: true }),
    ]);
    const traffic = watchTraffic(running);
    await element.first.click(running.limits);
    let received: unknown;
    for (;;) {
      const news = await running.poll<Record<string, unknown>>(() => {
        traffic.throwOnErrorPage();
        const latest = progress.get(own()?.guid);
        if (latest) return (latest.state !== 'inProgress' || latest.receivedBytes !== received) && latest;
        // Chrome shows an image or a PDF instead of downloading it.
        const shown = traffic.document();
        const isFile = shown?.url() === running.page.url() && !shown.headers()['content-type']?.includes('html');
        const isFileInPopup = shownInPopup && !shownInPopup.mimeType.includes('html');
        if (!isFile && !isFileInPopup) return false;
        return link.listTabs().then((tabs) => {
          const { url } =
            tabs.find((tab) => ownFrames.has(tab.targetId) && tab.url === (isFile ? shown.url() : shownInPopup?.url)) ??
            {};
          return url !== undefined && { state: 'shown', url, receivedBytes: 0 };
        });
      });
      if (!news)
        throw new Error(`${own() ? 'The download stalled for' : 'No download began within'} ${running.allowed}.`);
      if (news.state === 'shown') return await saveShown(running, String(news.url), file);
      if (news.state === 'canceled') throw new Error(`The download of ${own()?.url} failed, so nothing was saved.`);
      if (news.state === 'completed') return await copyFile(join(folder, String(own()?.guid)), file);
      received = news.receivedBytes;
      running.renew();
    }
  } finally {
    link.off('message', listen);
    const guid = own()?.guid;
    await Promise.allSettled([
      guid && link.call('Browser.cancelDownload', { guid }),
      link.call('Browser.setDownloadBehavior', { behavior: 'default' }),
      link.call('Target.setDiscoverTargets', { discover: false }),
    ]);
    if (guid) await rm(join(folder, String(guid)), { force: true });
    for (const other of begun.filter((entry) => entry.guid !== guid)) {
      running.context.log(
        `Another download, ${other.suggestedFilename}, began meanwhile. It is in ${folder}/${other.guid}.`,
      );
    }
  }
}

/** A `blob:` address means something only inside the page that made it. */
async function saveShown(running: RunningAction, url: string, file: string): Promise<void> {
  if (!url.startsWith('blob:')) return fetchTo(running, url, file);
  const bytes = await running.page.evaluate(
    async (blob) => new Uint8Array(await (await fetch(blob)).arrayBuffer()),
    url,
  );
  await writeFile(file, bytes);
}

async function isWebPage(file: string): Promise<boolean> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(512));
    return /^\s*(<!--.*?-->\s*)?<(!doctype html|html|head|body|title|h1)[\s>]/is.test(
      buffer.toString('utf8', 0, bytesRead),
    );
  } finally {
    await handle.close();
  }
}
