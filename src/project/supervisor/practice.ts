import { join } from 'node:path';
import { z } from 'zod';
import type { Plan } from '../../plan/plan.ts';
import { PawlError } from '../../protocol/errors.ts';
import { mergeDeep, type ValueMap } from '../../protocol/value.ts';
import { type Project, stateFolder } from '../folder/project.ts';
import type { PracticeAddresses } from './messages.ts';
import { ask } from './socket.ts';

export const practiceFolder = (project: Project) => stateFolder(project, 'practice');

/** The practice browser's profile, which serves every platform. */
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
 * The name that keeps a practice run's stores, rates and keys apart from real ones. It changes whenever the sites are
 * emptied, so the ledger never remembers a post that they have lost.
 * @param fresh Empty the sites first.
 */
export async function practiceRealm({ sites }: PracticeAddresses, fresh = false): Promise<string> {
  const reply = await fetch(`${sites.index}/session`, { method: fresh ? 'POST' : 'GET' });
  return `practice-${sessionSchema.parse(await reply.json()).session}`;
}

export const isPracticeStore = (store: string) => /^practice-[^:]+:/.test(store);

/** @throws PawlError `usage` unless the definition says how it is to be practised. */
export function requireStandIn({ id, procedures }: Plan): void {
  if (procedures[id]?.practice) return;
  throw new PawlError(
    'usage',
    `The definition "${id}" has no stand-in, so it cannot be practised. ` +
      'Give it a "practice" key with the config that points it at the practice sites (docs/how-to/try-a-workflow-safely.md).',
  );
}

/** Lays each definition's `practice` over its config, and over what the run was given. */
export function pointAtStandIns(plan: Plan, given: ValueMap = {}): { plan: Plan; config: ValueMap } {
  requireStandIn(plan);
  const procedures = Object.entries(plan.procedures).map(([name, procedure]) => [
    name,
    { ...procedure, config: mergeDeep(procedure.config, procedure.practice ?? {}) },
  ]);
  return {
    plan: { ...plan, procedures: Object.fromEntries(procedures) },
    config: mergeDeep(given, plan.procedures[plan.id]?.practice ?? {}),
  };
}
