import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import type { Project } from '../../../project/folder/project.ts';
import { findOnPath } from '../../../project/system/find-program.ts';
import { readText } from '../../../project/system/read-text.ts';
import { messageOf, PawlError } from '../../../protocol/errors.ts';
import { isMap, type ValueMap } from '../../../protocol/value.ts';

/** LocoAgent's executors drive Chrome through the `agent-browser` program, which by default talks to this target. */
export const PINNED_PLATFORM = 'x';

type Env = Record<string, string>;

const settingsFile = (project: Project) => join(project.root, 'agent-browser.json');

export function findAgentBrowser(project: Project, env: Env): string | undefined {
  return findOnPath('agent-browser', { PATH: [env.PATH, join(project.root, 'node_modules', '.bin')].join(delimiter) });
}

/** Runs `agent-browser`, and returns what it printed. */
export async function runAgentBrowser(program: string, args: string[], project: Project, env: Env): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd: project.root, env, timeout: 30_000 })).stdout.trim();
  } catch (cause) {
    const said = messageOf(cause).split('\n').slice(1).join(' ').trim() || 'it gave no reason';
    throw new PawlError('environment', `\`agent-browser ${args.join(' ')}\` failed: ${said}`, { cause });
  }
}

export function readSettings(project: Project): ValueMap {
  const file = settingsFile(project);
  if (!existsSync(file)) return {};
  try {
    const settings: unknown = JSON.parse(readText(file));
    if (isMap(settings)) return settings;
    throw new Error('it is not a JSON object');
  } catch (cause) {
    throw new PawlError('environment', `Cannot read ${file}: ${messageOf(cause)}. Correct it or delete it.`, { cause });
  }
}

/** Writes the port into `agent-browser.json`, and keeps the file's other settings. */
export function pinPort(project: Project, cdpPort: number): void {
  const settings = readSettings(project);
  if (settings.cdp === String(cdpPort)) return;
  writeFileAtomic.sync(settingsFile(project), `${JSON.stringify({ ...settings, cdp: String(cdpPort) }, null, 2)}\n`);
}
