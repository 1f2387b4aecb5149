import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import { CdpLink } from '../../project/chrome/cdp-link.ts';
import { probeChrome } from '../../project/chrome/chrome.ts';
import { foreignChromeAdvice } from '../../project/chrome/chrome-process.ts';
import { startAsSetUp, wasSetUp } from '../../project/chrome/chrome-setup.ts';
import { poll, untilAborted } from '../../project/system/poll.ts';
import { messageOf } from '../../protocol/errors.ts';
import { type StepContext, StepError } from '../step-runner.ts';

/** How long a Chrome that pawl has used before gets to come back. */
export const RESTART_WAIT_MS = 15_000;

export async function reachChrome(target: BrowserTarget, waitMs: number, context: StepContext): Promise<CdpLink> {
  const { signal } = context;
  // An endpoint belongs to one start of one Chrome, so the link leads to the one whose profile was checked.
  const open = async () => {
    const endpoint = await readyChrome(target, context);
    return endpoint === undefined ? undefined : CdpLink.open(endpoint).catch(() => undefined);
  };
  const opening = poll(open, waitMs, signal);
  const link = await untilAborted(opening, signal).catch((error) => {
    opening.then((late) => late?.close()).catch(() => {});
    throw error;
  });
  if (link) return link;
  throw new StepError(
    `The Chrome for "${target.platform}" is not running: nothing answers on port ${target.cdpPort}. ` +
      `Run \`pawl setup-chrome --target ${target.platform}\`.`,
  );
}

/**
 * Starts the target's Chrome if it was set up and is down, as after a reboot.
 * @returns Its endpoint, if it runs.
 * @throws StepError if it does not start, or if the Chrome on that port has another profile.
 */
export async function readyChrome(target: BrowserTarget, context: StepContext): Promise<string | undefined> {
  const chrome = (await probeChrome(target.cdpPort)) ?? (await start(target, context));
  const foreign = chrome && !target.practice && (await foreignChromeAdvice(target, chrome.endpoint));
  if (foreign) throw new StepError(`Refused to use "${target.platform}": ${foreign}`, { code: 'permanent' });
  return chrome?.endpoint;
}

async function start(target: BrowserTarget, { env, log, signal }: StepContext) {
  if (!wasSetUp(target)) return undefined;
  log(`The Chrome for "${target.platform}" is not running. Starting it as it was last set up.`);
  const failure = await untilAborted(startAsSetUp(target, env).catch(messageOf), signal);
  // Someone else may have started it at the same moment.
  const chrome = await probeChrome(target.cdpPort);
  if (chrome || !failure) return chrome;
  throw new StepError(`${failure}\nRun \`pawl setup-chrome --target ${target.platform}\`.`);
}
