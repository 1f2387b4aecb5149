import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { isProgram } from '../system/find-program.ts';

const PROGRAM_NAMES = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'chrome'];
const MAC_APPS = ['Google Chrome.app/Contents/MacOS/Google Chrome', 'Chromium.app/Contents/MacOS/Chromium'];
const LINUX_FOLDERS = ['/opt/google/chrome', '/usr/bin', '/usr/local/bin', '/snap/bin'];
const PLAYWRIGHT_BUILDS = [
  'chrome-linux64/chrome',
  'chrome-linux-arm64/chrome',
  'chrome-linux/chrome',
  'chrome-mac-arm64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing',
  'chrome-mac-x64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing',
  'chrome-mac/Chromium.app/Contents/MacOS/Chromium',
];

/** `CHROME_BIN` if that is set (and then nothing else), or the first on PATH, in a usual place, or in Playwright's cache. */
export function findChrome(env: NodeJS.ProcessEnv): string | undefined {
  const path = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const chosen = env.CHROME_BIN?.trim();
  if (chosen) return (chosen.includes('/') ? [resolve(chosen)] : within(path, [chosen])).find(isProgram);
  const home = env.HOME || homedir();
  return [
    ...within(path, PROGRAM_NAMES),
    ...within(['/Applications', join(home, 'Applications')], MAC_APPS),
    ...within(LINUX_FOLDERS, PROGRAM_NAMES),
    ...within(playwrightFolders(env, home), PLAYWRIGHT_BUILDS),
  ].find(isProgram);
}

/** What to tell a user for whom `findChrome` finds nothing. */
export function missingChromeAdvice(env: NodeJS.ProcessEnv): string {
  return env.CHROME_BIN?.trim()
    ? `CHROME_BIN is ${env.CHROME_BIN}, which is not a program. Correct it or unset it.`
    : 'Chrome was not found. Install Chrome or Chromium, or set CHROME_BIN to its path.';
}

const within = (folders: string[], names: string[]) =>
  names.flatMap((name) => folders.map((folder) => resolve(folder, name)));

/** Newest first. */
function playwrightFolders(env: NodeJS.ProcessEnv, home: string): string[] {
  const caches =
    process.platform === 'darwin' ? join(home, 'Library', 'Caches') : env.XDG_CACHE_HOME || join(home, '.cache');
  const cache = env.PLAYWRIGHT_BROWSERS_PATH || join(caches, 'ms-playwright');
  if (!existsSync(cache)) return [];
  return readdirSync(cache)
    .filter((name) => /^chromium-\d+$/.test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(cache, name));
}
