import { resolve } from 'node:path';
import { Fault, orFault } from '../../../formats/raymond/fault.ts';
import { manifestOf } from '../../../formats/raymond/manifest.ts';
import type { Scope } from '../../../formats/raymond/scope.ts';
import { Survey } from '../../../formats/raymond/survey.ts';
import { entryAt } from './locate-workflow.ts';

/** Whether the workflow, or one that it calls, declares that it asks a person. */
export function asksPeople(scope: Scope, seen = new Set<string>()): boolean {
  if (seen.has(scope.location)) return false;
  seen.add(scope.location);
  const declared = manifestOf(scope).requires_human_input ?? 'auto';
  if (declared !== 'auto') return String(declared) === 'true';

  const allowed = [...new Survey(scope).states.values()].flatMap(({ policy }) => policy.allowed_transitions);
  return allowed.some(({ tag, target }) => {
    if (!target || !['call-workflow', 'function-workflow'].includes(tag)) return tag === 'ask';
    const called = orFault(() => entryAt(resolve(scope.location, target)));
    return !(called instanceof Fault) && asksPeople(called.scope, seen);
  });
}
