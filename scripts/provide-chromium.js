import { existsSync } from 'node:fs';
import { inCheckout, load, run, say } from './checkout.js';

/** The path of a Chrome or Chromium, which is installed if the machine has none. */
export async function provideChromium() {
  const { findOnPath } = await load('dist/project/system/find-program.js');
  const { findChrome } = await load('dist/project/chrome/find-chrome.js');
  const found = findChrome(process.env);
  if (found) return found;

  // On Ubuntu the package of that name only points at a snap.
  const isDebian = existsSync('/etc/debian_version') && !existsSync('/etc/lsb-release');
  const canUseApt = isDebian && process.getuid?.() === 0 && findOnPath('apt-get', process.env);
  const failures = [];
  for (const install of canUseApt ? [withApt, withPlaywright] : [withPlaywright]) {
    try {
      install();
      const installed = findChrome(process.env);
      if (installed) return installed;
      failures.push('it was installed, but pawl does not find it');
    } catch (error) {
      failures.push(error.message);
    }
  }
  throw new Error(
    `Chromium could not be installed: ${failures.join('; ')}. Install Chrome or Chromium, and put it on PATH or in CHROME_BIN.`,
  );
}

function withApt() {
  say("No Chrome or Chromium found. Installing Debian's chromium package.");
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', 'chromium'], {
    DEBIAN_FRONTEND: 'noninteractive',
  });
}

function withPlaywright() {
  say("No Chrome or Chromium found. Installing Chromium with Playwright's installer.");
  run(process.execPath, [inCheckout('node_modules/playwright-core/cli.js'), 'install', '--no-shell', 'chromium'], {
    PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT: '10000',
  });
}
