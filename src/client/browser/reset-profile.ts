import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, sep } from 'node:path';
import type { BrowserTarget } from '../../project/browser-targets.ts';
import { CHROME_LOG, probeChrome } from '../../project/chrome.ts';
import { endTree } from '../../project/process-tree.ts';
import type { Project } from '../../project/project.ts';
import { PawlError } from '../../protocol/errors.ts';

const QUIT_GRACE_MS = 5000;
/** Chrome writes the first when it starts and the second some seconds later. */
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
  if (holder && !holder.args.includes(`--remote-debugging-port=${cdpPort}`)) {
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
  const entries = readdirSync(folder).filter((name) => name !== CHROME_LOG);
  if (entries.length > 0 && !PROFILE_MARKS.some((mark) => entries.includes(mark))) return 'is not a Chrome profile';
  if ([project.root, homedir()].some(holds)) return 'holds your project or your home folder';
  if (EVERYDAY_PROFILE.test(folder)) return 'is your everyday Chrome profile';
}

/** Chrome locks a profile with a link to `<host>-<pid>`. After a crash, that pid may be anyone's. */
function holderOf(folder: string): { pid: string; args: string[] } | undefined {
  try {
    const pid = /-(\d+)$/.exec(readlinkSync(join(folder, 'SingletonLock')))?.[1];
    if (!pid) return undefined;
    const commandLine =
      process.platform === 'linux'
        ? readFileSync(`/proc/${pid}/cmdline`, 'utf8')
        : spawnSync('ps', ['-ww', '-o', 'command=', '-p', pid], { encoding: 'utf8' }).stdout;
    return /chrom|--remote-debugging-port/i.test(commandLine) ? { pid, args: commandLine.split(/[\s\0]/) } : undefined;
  } catch {
    return undefined;
  }
}
