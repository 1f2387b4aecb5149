import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { bestEffort } from '../system/poll.ts';
import type { BrowserTarget } from './browser-targets.ts';
import { CdpLink } from './cdp-link.ts';

const ANSWER_TIMEOUT_MS = 10_000;

interface ChromeProcess {
  pid: string;
  /** The arguments joined by spaces, which is all that some systems tell. */
  commandLine: string;
}

/** The Chrome that has a profile open. Its lock links to `<host>-<pid>`, and after a crash that pid may be anyone's. */
export function holderOf(folder: string): ChromeProcess | undefined {
  try {
    const pid = /-(\d+)$/.exec(readlinkSync(join(folder, 'SingletonLock')))?.[1];
    return pid ? chromeProcess(pid) : undefined;
  } catch {
    return undefined;
  }
}

export const isOnPort = (chrome: ChromeProcess, cdpPort: number) =>
  hasFlag(chrome, `--remote-debugging-port=${cdpPort}`);

/**
 * What to tell the user if the Chrome at the target's `endpoint` has another profile. Undefined also when that cannot
 * be told, as behind a tunnel or in a container: the process that it names is then not one on this port here.
 */
export async function foreignChromeAdvice(
  { cdpPort, profile }: BrowserTarget,
  endpoint: string,
): Promise<string | undefined> {
  const pid = await bestEffort(pidAt(endpoint), ANSWER_TIMEOUT_MS);
  const chrome = pid ? chromeProcess(pid) : undefined;
  if (!chrome || !isOnPort(chrome, cdpPort)) return undefined;
  // The headless shell locks no profile.
  if (holderOf(profile)?.pid === pid || hasFlag(chrome, `--user-data-dir=${resolve(profile)}`)) return undefined;
  return (
    `the Chrome on port ${cdpPort} (pid ${pid}) has another profile than ${profile}, and runs would use its logins. ` +
    'Quit it, or change "cdpPort" or "profile" in config/browser-targets.json.'
  );
}

async function pidAt(endpoint: string): Promise<string | undefined> {
  const link = await CdpLink.open(endpoint);
  try {
    const { processInfo } = await link.call<{ processInfo: { type: string; id: number }[] }>(
      'SystemInfo.getProcessInfo',
    );
    return processInfo.find(({ type }) => type === 'browser')?.id.toString();
  } finally {
    link.close();
  }
}

function chromeProcess(pid: string): ChromeProcess | undefined {
  try {
    const commandLine =
      process.platform === 'linux'
        ? readFileSync(`/proc/${Number(pid)}/cmdline`, 'utf8').replaceAll('\0', ' ')
        : spawnSync('ps', ['-ww', '-o', 'command=', '-p', pid], { encoding: 'utf8' }).stdout.trim();
    return /chrom|--remote-debugging-port/i.test(commandLine) ? { pid, commandLine } : undefined;
  } catch {
    return undefined;
  }
}

const hasFlag = ({ commandLine }: ChromeProcess, flag: string) => `${commandLine} `.includes(` ${flag} `);
