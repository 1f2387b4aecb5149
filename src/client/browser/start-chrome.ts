import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import { launchChrome, probeChrome } from '../../project/chrome/chrome.ts';
import { foreignChromeAdvice } from '../../project/chrome/chrome-process.ts';
import { noteSetup, startAsSetUp, wasSetUp } from '../../project/chrome/chrome-setup.ts';
import { PawlError } from '../../protocol/errors.ts';

/** Starts the target's Chrome for a person, unless it runs: as it was set up, or else with a window. */
export async function startChrome(target: BrowserTarget, env: Record<string, string>): Promise<void> {
  const running = await probeChrome(target.cdpPort);
  const foreign = running && (await foreignChromeAdvice(target, running.endpoint));
  if (foreign) throw new PawlError('refused', `Refused to use "${target.platform}": ${foreign}`);
  if (running) return;
  if (wasSetUp(target)) return startAsSetUp(target, env);
  await launchChrome(target, { env });
  noteSetup(target, env);
}
