import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Surroundings } from '../../../formats/compile-plan.ts';
import { type Finding, isError } from '../../../formats/problem.ts';
import { PawlError } from '../../../protocol/errors.ts';
import { findTarget } from '../../chrome/browser-targets.ts';
import { environmentOf } from '../../folder/dot-env.ts';
import type { Project } from '../../folder/project.ts';
import { statOf } from '../../system/stat-of.ts';
import { loadPlugins, missingFrom } from '../plugins.ts';
import { readProfiles } from '../profile-files.ts';
import { readSource } from '../read-source.ts';
import type { CatalogEntry, Purpose } from './format.ts';
import { pickByName } from './format.ts';

/** The project as the native compiler sees it. */
export function surroundingsOf(project: Project, purpose: Purpose, catalog: () => CatalogEntry[]): Surroundings {
  return {
    purpose,
    findDefinition(name) {
      const entry = pickByName(catalog(), name);
      // A second file with its id is an error of the entry, and not of the file.
      if (entry?.callable && entry.problems.some(isError)) return { ...entry.callable, problems: entry.problems };
      return entry?.callable;
    },
    definitionIds: () => catalog().flatMap(({ id, callable }) => (callable ? [id] : [])),
    readConfig(id) {
      const path = join(project.root, 'config', `${id}.json`);
      return existsSync(path) ? readSource(project, path) : undefined;
    },
    checkScript(script) {
      const path = resolve(project.root, 'workflows', script);
      if (statOf(path)?.isFile()) return undefined;
      const hint = 'Create the script, or correct "executor", which is relative to workflows/.';
      return { severity: 'error', message: `Executor not found: ${path}`, hint };
    },
    checkPlatform: (platform) => checkPlatform(project, platform, purpose),
    loginSteps(platform) {
      if (checkPlatform(project, platform, purpose)) return undefined;
      return findTarget(project, platform, environmentOf(project)).login?.steps;
    },
    checkRegistered(kind, name) {
      const registry = loadPlugins(project);
      return registry[kind].has(name) ? undefined : missingFrom(registry, kind, name);
    },
    registeredRole: (name) => loadPlugins(project).roles.get(name),
    readProfiles: (id, file) => readProfiles(project, id, file),
  };
}

function checkPlatform(project: Project, platform: string, purpose: Purpose): Finding | undefined {
  try {
    findTarget(project, platform, environmentOf(project));
    return undefined;
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    // A definition can be sound before any browser is set up.
    const setUp = existsSync(join(project.root, 'config', 'browser-targets.json'));
    const [message = '', ...advice] = error.message.split(/(?<=[.?])\s+(?=[A-Z])/);
    const hint = advice.join(' ') || 'See config/browser-targets.json.';
    return { severity: setUp || purpose === 'run' ? 'error' : 'warning', message, hint };
  }
}
