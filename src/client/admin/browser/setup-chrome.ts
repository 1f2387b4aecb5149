import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type BrowserTarget, findTarget, readTargets } from '../../../project/chrome/browser-targets.ts';
import { CHROME_LOG, launchChrome, probeChrome } from '../../../project/chrome/chrome.ts';
import { foreignChromeAdvice, holderOf } from '../../../project/chrome/chrome-process.ts';
import { noteSetup, wasSetUp } from '../../../project/chrome/chrome-setup.ts';
import { findChrome, missingChromeAdvice } from '../../../project/chrome/find-chrome.ts';
import { environmentOf } from '../../../project/folder/dot-env.ts';
import type { Project } from '../../../project/folder/project.ts';
import { messageOf, PawlError } from '../../../protocol/errors.ts';
import { findAgentBrowser, PINNED_PLATFORM, pinPort, runAgentBrowser } from './agent-browser.ts';
import { resetProfile } from './reset-profile.ts';

export interface SetupOptions {
  /** The default is `x`, else the first target. */
  target?: string;
  all?: boolean;
  headless?: boolean;
  /** Ends the target's Chrome and deletes its profile first. */
  reset?: boolean;
}

export type ChromeSetup = Pick<BrowserTarget, 'platform' | 'cdpPort' | 'profile'> &
  ({ status: 'running' } | { status: 'started'; pid: number } | { status: 'failed'; error: string });

/** Starts each chosen target's Chrome, unless it runs. One that fails does not hold up the others. */
export async function setupChrome(project: Project, options: SetupOptions): Promise<ChromeSetup[]> {
  const env = environmentOf(project);
  const targets = readTargets(project, env);
  const [first = PINNED_PLATFORM] = Object.keys(targets);
  const pinned = targets[PINNED_PLATFORM];
  const named = (!options.all && options.target) || pinned?.platform || first;
  const chosen = options.all && targets[first] ? Object.values(targets) : [findTarget(project, named, env)];
  if (options.reset && !findChrome(env)) throw new PawlError('environment', missingChromeAdvice(env));
  if (pinned) pinPort(project, pinned.cdpPort);

  const setups: ChromeSetup[] = [];
  for (const target of chosen) {
    const { platform, cdpPort, profile } = target;
    try {
      const twin = chosen.slice(0, setups.length).find((earlier) => earlier.cdpPort === cdpPort);
      if (twin && twin.profile !== profile) {
        throw new Error(
          `"${platform}" has port ${cdpPort}, as "${twin.platform}" does. Give each profile its own port.`,
        );
      }
      if (options.reset && !twin) await resetProfile(project, target);
      const running = await probeChrome(cdpPort);
      const foreign = running && (await foreignChromeAdvice(target, running.endpoint));
      if (foreign) throw new Error(foreign);
      const pid = running ? undefined : await launchChrome(target, { env, headless: options.headless });
      if (!running || isUnnoted(target)) noteSetup(target, env, running ?? options);
      if (platform === PINNED_PLATFORM)
        await connectAgentBrowser(project, cdpPort, env, { launched: pid !== undefined });
      setups.push({ platform, cdpPort, profile, ...(pid ? { status: 'started', pid } : { status: 'running' }) });
    } catch (error) {
      setups.push({ platform, cdpPort, profile, status: 'failed', error: messageOf(error) });
    }
  }
  return setups;
}

/** Whether pawl started the Chrome that has this profile, but has no record of the options that it used. */
const isUnnoted = (target: BrowserTarget) =>
  existsSync(join(target.profile, CHROME_LOG)) && holderOf(target.profile) !== undefined && !wasSetUp(target);

async function connectAgentBrowser(
  project: Project,
  cdpPort: number,
  env: Record<string, string>,
  { launched }: { launched: boolean },
): Promise<void> {
  const program = findAgentBrowser(project, env);
  if (!program) return;
  // agent-browser's background process may still be attached to an earlier Chrome, so its sessions are closed.
  // If Chrome was running already they stay, since executors may be using them.
  if (launched) await runAgentBrowser(program, ['close', '--all'], project, env).catch(() => {});
  await runAgentBrowser(program, ['connect', String(cdpPort)], project, env);
}
