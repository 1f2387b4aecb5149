import { spawn } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { PawlError } from '../../protocol/errors.ts';
import { poll } from '../system/poll.ts';
import type { BrowserTarget } from './browser-targets.ts';
import { findChrome, missingChromeAdvice } from './find-chrome.ts';
import { chromeEnv, HEADLESS_FLAGS } from './start-settings.ts';

const START_TIMEOUT_MS = 60_000;
/** Chrome's own output, kept in its profile. */
export const CHROME_LOG = 'pawl-chrome.log';

const versionSchema = z.object({ Browser: z.string(), 'User-Agent': z.string(), webSocketDebuggerUrl: z.string() });

/** The Chrome that answers on this loopback port, if one does. Its endpoint is new after every start. */
export async function probeChrome(cdpPort: number) {
  try {
    const reply = await fetch(`http://127.0.0.1:${cdpPort}/json/version`, { signal: AbortSignal.timeout(5000) });
    const about = versionSchema.parse(await reply.json());
    return {
      version: about.Browser,
      headless: about['User-Agent'].includes('Headless'),
      endpoint: `ws://127.0.0.1:${cdpPort}${new URL(about.webSocketDebuggerUrl).pathname}`,
    };
  } catch {
    return undefined;
  }
}

export interface LaunchOptions {
  env: NodeJS.ProcessEnv;
  headless?: boolean;
  /** Added to Chrome's command line. */
  flags?: string[];
}

/**
 * Starts a Chrome that outlives this process, and waits until it answers. Ask `probeChrome` first whether one runs.
 * @returns Its process id, which is also that of its process group.
 * @throws PawlError with Chrome's last words if it does not come up.
 */
export async function launchChrome(
  target: Pick<BrowserTarget, 'platform' | 'cdpPort' | 'profile' | 'proxy'>,
  { env, headless = false, flags = [] }: LaunchOptions,
): Promise<number> {
  const program = findChrome(env);
  if (!program) throw new PawlError('environment', missingChromeAdvice(env));
  const profile = resolve(target.profile);
  mkdirSync(profile, { recursive: true, mode: 0o700 });
  turnOffPreloading(profile);
  const logFile = join(profile, CHROME_LOG);
  const log = openSync(logFile, 'w');
  const args = [
    `--remote-debugging-port=${target.cdpPort}`,
    `--user-data-dir=${profile}`,
    '--no-first-run',
    '--no-default-browser-check',
    '--disable-default-apps',
    '--hide-crash-restore-bubble',
    // pawl's window usually lies behind the user's.
    '--disable-backgrounding-occluded-windows',
    // Chrome takes no credentials in this flag, and any user can read a command line.
    ...(target.proxy ? [`--proxy-server=${target.proxy.replace(/[^/]*@/, '').replace(/\/$/, '')}`] : []),
    ...(headless ? HEADLESS_FLAGS : []),
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...flags,
    'about:blank',
  ];
  const child = spawn(program, args, { env: chromeEnv(env), detached: true, stdio: ['ignore', log, log] });
  closeSync(log);
  child.unref();
  let failure: string | undefined;
  child.once('error', (error) => {
    failure = error.message;
  });
  child.once('exit', (code, signal) => {
    failure = `it exited with ${signal ?? `status ${code}`}`;
  });

  const answers = await poll(async () => {
    if (await probeChrome(target.cdpPort)) return 'yes';
    // Chrome runs on when its port is taken, without it or on the IPv6 address.
    if (/Address already in use/.test(readFileSync(logFile, 'utf8'))) failure = 'another program has that port';
    return failure && 'no';
  }, START_TIMEOUT_MS);
  if (answers === 'yes' && child.pid) return child.pid;

  child.kill();
  const noDisplay = !headless && process.platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY;
  const lines = [
    `Chrome for "${target.platform}" did not come up on port ${target.cdpPort}: ${failure ?? 'it never answered'}.`,
    noDisplay
      ? 'There is no display here; add --headless.'
      : `Check that the port is free and that no other Chrome has ${profile} open.`,
    ...readFileSync(logFile, 'utf8').trim().split('\n').slice(-3),
  ];
  throw new PawlError('environment', lines.join('\n').trim());
}

const preferencesSchema = z.looseObject({ net: z.looseObject({}).optional() });
const NO_PRELOADING = 2;

/**
 * With "Preload pages" on, Chrome opens spare connections as a form is sent, and resends the form if one of those
 * drops. The gate closes them, but not if pawl crashes at the click. Chrome has no flag for this setting.
 */
function turnOffPreloading(profile: string): void {
  const file = join(profile, 'Default', 'Preferences');
  try {
    const preferences = preferencesSchema.parse(existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {});
    if (preferences.net?.network_prediction_options === NO_PRELOADING) return;
    const net = { ...preferences.net, network_prediction_options: NO_PRELOADING };
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, JSON.stringify({ ...preferences, net }));
  } catch {
    // Chrome replaces a damaged file by itself, and must still start.
  }
}
