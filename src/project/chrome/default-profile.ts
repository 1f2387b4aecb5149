import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { findOnPath } from '../system/find-program.ts';
import { findChrome } from './find-chrome.ts';

/**
 * The folder of a target that names none. A snap may use no hidden folder in the home, so Ubuntu's Chromium gets one
 * among its own data. A profile that Chrome has used stays where it is, whichever Chrome comes later.
 */
export function defaultProfile(name: string, env: NodeJS.ProcessEnv): string {
  const home = env.HOME || homedir();
  if (process.platform === 'darwin') return join(home, 'Library', 'Application Support', name);
  const usual = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), name);
  const ofSnap = join(home, 'snap', 'chromium', 'common', name);
  return [usual, ofSnap].find(wasUsed) ?? (usesSnap(env) ? ofSnap : usual);
}

/** pawl's own files do not count: it leaves them also where Chrome was refused. */
const wasUsed = (profile: string) =>
  ['Local State', join('Default', 'Local Storage')].some((file) => existsSync(join(profile, file)));

/** Ubuntu's `chromium-browser` only starts the snap, whose command is a link to `snap`. */
function usesSnap(env: NodeJS.ProcessEnv): boolean {
  const chrome = findChrome(env);
  const isStarter = chrome && basename(chrome) === 'chromium-browser';
  const started = isStarter ? findOnPath('chromium', { PATH: `${env.PATH ?? ''}:/snap/bin` }) : chrome;
  return started !== undefined && basename(realpathSync(started)) === 'snap';
}
