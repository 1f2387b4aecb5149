import { withDotEnv } from '../../../project/folder/dot-env.ts';
import type { Project } from '../../../project/folder/project.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { BROWSER_CHECKS } from './browser-checks.ts';
import { type Check, type CheckContext, critical, type Finding } from './check.ts';
import { MACHINE_CHECKS } from './machine-checks.ts';
import { PROJECT_CHECKS } from './project-checks.ts';
import { TEMPORAL_CHECKS } from './temporal-checks.ts';

/** Every check, in the order of the report. */
const CHECKS: Check[] = [...MACHINE_CHECKS, ...TEMPORAL_CHECKS, ...PROJECT_CHECKS, ...BROWSER_CHECKS];

export async function examine(project: Project, { checkCdp }: { checkCdp: boolean }): Promise<Finding[]> {
  const context = { project, env: withDotEnv(project, process.env), checkCdp };
  return (await Promise.all(CHECKS.map((check) => findingsOf(check, context)))).flat();
}

async function findingsOf({ name, run }: Check, context: CheckContext): Promise<Finding[]> {
  try {
    return [await run(context)].flat().map((verdict) => ({ name, ...verdict }));
  } catch (error) {
    return [{ name, ...critical(messageOf(error)) }];
  }
}
