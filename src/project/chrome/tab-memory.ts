import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Project } from '../folder/project.ts';
import { statOf } from '../system/stat-of.ts';
import { closeTabAt } from './attach-tab.ts';
import type { BrowserTarget } from './browser-targets.ts';
import { memoryFile } from './memory-file.ts';

/** `settledBy` is the run whose step last left the tab at `url`. It is absent while a step is under way or cut off. */
const tabSchema = z.object({ targetId: z.string(), url: z.string().optional(), settledBy: z.string().optional() });

const folderOf = (project: Project) => join(project.stateDir, 'browser');

/** What a new worker needs to know about pawl's tab in a profile, or about the one in which a proof looks. */
export function tabMemory(project: Project, target: BrowserTarget, use?: 'proof') {
  return memoryFile(join(folderOf(project), tabFileName(target) + (use ? `.${use}` : '')), tabSchema);
}

/** A page of the target's site that opens only for someone who is logged in. */
export function refusedPage(project: Project, target: BrowserTarget) {
  const name = `refused-${encodeURIComponent(target.platform)}-${tabFileName(target)}`;
  return memoryFile(join(folderOf(project), name), z.object({ url: z.string() }));
}

export function tabFileName({ profile, cdpPort }: BrowserTarget): string {
  return `tab-${cdpPort}-${createHash('sha256').update(profile).digest('hex').slice(0, 12)}.json`;
}

/** Closes pawl's tabs before their state folder is thrown away, after which nothing would know of them. */
export async function closeRememberedTabs(project: Project): Promise<void> {
  const folder = folderOf(project);
  for (const name of statOf(folder) ? readdirSync(folder) : []) {
    const cdpPort = /^tab-(\d+)-/.exec(name)?.[1];
    const tab = cdpPort && memoryFile(join(folder, name), tabSchema).read();
    if (tab) await closeTabAt(Number(cdpPort), tab.targetId);
  }
}
