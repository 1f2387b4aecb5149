import { join } from 'node:path';
import { z } from 'zod';
import { PawlError } from '../protocol/errors.ts';
import { type Project, stateFolder } from './project.ts';
import type { PracticeAddresses } from './supervisor/messages.ts';
import { ask } from './supervisor/socket.ts';

export const practiceFolder = (project: Project) => stateFolder(project, 'practice');

/** One profile serves every platform. */
export const practiceProfile = (project: Project) => join(project.stateDir, 'practice', 'chrome');

/**
 * Has the supervisor start the practice sites, and their browser too if `chrome` names the program.
 * @throws PawlError if there is no supervisor, or they do not come up.
 */
export async function startPractice(project: Project, chrome?: string): Promise<PracticeAddresses> {
  const addresses = await ask(project, 'practice', { chrome });
  if (addresses) return addresses;
  throw new PawlError('environment', "The practice sites need this project's supervisor. Start it with `pawl up`.");
}

const sessionSchema = z.object({ session: z.string() });

/**
 * The prefix of practice stores and rates. It lasts as long as what the sites hold, so the two cannot disagree.
 * @param fresh Empty the sites first.
 */
export async function practiceRealm({ sites }: PracticeAddresses, fresh = false): Promise<string> {
  const reply = await fetch(`${sites.index}/session`, { method: fresh ? 'POST' : 'GET' });
  return `practice-${sessionSchema.parse(await reply.json()).session}:`;
}
