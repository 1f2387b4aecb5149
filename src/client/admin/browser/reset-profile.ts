import { existsSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { relative, sep } from 'node:path';
import type { BrowserTarget } from '../../../project/chrome/browser-targets.ts';
import { CHROME_LOG, probeChrome } from '../../../project/chrome/chrome.ts';
import { holderOf, isOnPort } from '../../../project/chrome/chrome-process.ts';
import { SETUP_FILE } from '../../../project/chrome/chrome-setup.ts';
import type { Project } from '../../../project/folder/project.ts';
import { endTree } from '../../../project/system/process-tree.ts';
import { PawlError } from '../../../protocol/errors.ts';

const QUIT_GRACE_MS = 5000;
/** These files show that a folder is a profile. Chrome writes the first when it starts, and the second later. */
const PROFILE_MARKS = ['Last Version', 'Local State'];
const EVERYDAY_PROFILE =
  /\/(\.config\/(google-chrome[\w-]*|chromium)|Application Support\/(Google\/Chrome[\w ]*|Chromium))$/;

/** Ends the Chrome that has this port and this profile, and deletes the profile. When in doubt it does neither. */
export async function resetProfile(project: Project, { platform, cdpPort, profile }: BrowserTarget): Promise<void> {
  const refusal = (why: string) => new PawlError('refused', `Did not reset "${platform}": ${why}`);
  const folder = existsSync(profile) ? realpathSync(profile) : undefined;
  const doubt = folder && reasonToKeep(folder, project);
  if (doubt) throw refusal(`${folder} ${doubt}. Check "profile" in config/browser-targets.json.`);

  const holder = folder ? holderOf(folder) : undefined;
  if (holder && !isOnPort(holder, cdpPort)) {
    throw refusal(`a Chrome that is not on port ${cdpPort} has ${folder} open (pid ${holder.pid}). Quit it first.`);
  }
  if (!holder && (await probeChrome(cdpPort))) {
    throw refusal(`the Chrome on port ${cdpPort} has another profile than ${profile}. Quit it, or change "cdpPort".`);
  }
  if (holder) await endTree([holder.pid], QUIT_GRACE_MS);
  if (folder) rmSync(folder, { recursive: true, maxRetries: 5 });
}

function reasonToKeep(folder: string, project: Project): string | undefined {
  const holds = (path: string) => existsSync(path) && relative(folder, realpathSync(path)).split(sep)[0] !== '..';
  const entries = readdirSync(folder).filter((name) => name !== CHROME_LOG && name !== SETUP_FILE);
  if (entries.length > 0 && !PROFILE_MARKS.some((mark) => entries.includes(mark))) return 'is not a Chrome profile';
  if ([project.root, homedir()].some(holds)) return 'holds your project or your home folder';
  if (EVERYDAY_PROFILE.test(folder)) return 'is your everyday Chrome profile';
}
