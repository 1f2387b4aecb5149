import type { Plan } from '../../plan/plan.ts';
import { masker } from '../../project/folder/mask.ts';
import type { Project } from '../../project/folder/project.ts';
import { type Variables, variablesIn } from '../../project/folder/variable-kinds.ts';
import { readSeal, writeSeal } from '../../project/supervisor/seal.ts';
import type { Value } from '../../protocol/value.ts';

/** Notes in a run's seal which of its shell's secrets stand in `given`, while their values are still at hand. */
export function noteGivenSecrets(project: Project, runId: string, plan: Plan, env: Variables, given: Value): void {
  const seal = readSeal(project, runId);
  if (!seal) return;
  const text = JSON.stringify(given);
  const isGiven = (variables: Variables) => masker(variables, plan.env, plan.secrets)(text) !== text;
  const ofShell = variablesIn(env, (name) => Object.hasOwn(seal.digests, name));
  if (!isGiven(ofShell)) return;
  const names = Object.entries(ofShell).flatMap(([name, value]) => (isGiven({ [name]: value }) ? name : []));
  writeSeal(project, runId, { ...seal, givenSecrets: names });
}
