import { resolve } from 'node:path';
import { Fault, orFault } from '../../../formats/raymond/fault.ts';
import { manifestOf } from '../../../formats/raymond/manifest.ts';
import type { Entry, Scope } from '../../../formats/raymond/scope.ts';
import { Survey } from '../../../formats/raymond/survey.ts';
import type { Project } from '../../folder/project.ts';
import { addressOf, entryIn, openScope } from './open-scope.ts';

export const isUrl = (name: string) => /^https?:\/\//i.test(name);

/** The path of the archive at this URL, which is downloaded if need be. @throws Fault */
export async function fetchWorkflow(project: Project, url: string): Promise<string> {
  return (await import('./download-scope.ts')).downloadScope(project, url);
}

/** The workflow that a tag such as `<call-workflow>` names. @throws Fault */
export async function locateWorkflow(project: Project, from: Scope, target: string): Promise<Entry> {
  if (from.url && /^([/\\]|\w+:)/.test(target)) {
    throw new Fault('A workflow from a URL can name only a hashed zip archive, by a relative path.');
  }
  const url = from.url ? new URL(target, `${from.url}/`).href : isUrl(target) && target;
  return entryAt(url ? await fetchWorkflow(project, url) : resolve(from.location, target));
}

/** @throws Fault */
function entryAt(path: string): Entry {
  const address = addressOf(path);
  if (!address) throw new Fault(`There is no workflow at ${path}.`);
  const entry = entryIn(openScope(address.location), address.state);
  manifestOf(entry.scope);
  return entry;
}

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
