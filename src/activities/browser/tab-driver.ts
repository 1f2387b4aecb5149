import { join } from 'node:path';
import { z } from 'zod';
import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import { memoryFile } from '../../project/chrome/memory-file.ts';
import { tabFileName } from '../../project/chrome/tab-memory.ts';
import type { Project } from '../../project/folder/project.ts';
import { isAlive } from '../../project/system/is-alive.ts';
import { closeTab, disownTab } from './own-tab.ts';

const driverSchema = z.object({ pid: z.number().optional() });

/**
 * Runs a step as the only one that drives pawl's tab. Temporal gives up on a worker that is merely slow, whose step
 * then goes on, and would type and click in this step's page. So it loses its tab.
 */
export async function asOnlyDriver<T>(project: Project, target: BrowserTarget, step: () => Promise<T>): Promise<T> {
  const driver = memoryFile(join(project.stateDir, 'browser', `driver-${tabFileName(target)}`), driverSchema);
  const other = driver.read()?.pid;
  driver.write({ pid: process.pid });
  try {
    if (other !== undefined && other !== process.pid && isAlive(other)) await closeLatestTab(project, target);
    return await step();
  } finally {
    try {
      if (driver.read()?.pid === process.pid) driver.write({});
    } catch {
      // What the step did is done, and the worst that follows is a new tab.
    }
  }
}

/** As `closeTab`, but the tab may be one that another worker has opened since this one last had a step. */
export function closeLatestTab(project: Project, target: BrowserTarget, { patient = false } = {}): Promise<boolean> {
  disownTab(project, target);
  return closeTab(project, target, { patient });
}
