import { createRequire } from 'node:module';
import type * as Tsx from 'tsx/cjs/api';
import type { Problem } from '../../formats/problem.ts';
import { messageOf } from '../../protocol/errors.ts';
import { type Project, shownPath } from '../folder/project.ts';
import { fingerprintOf, type PluginFile, pluginFiles } from './plugins/plugin-files.ts';
import type { PluginContext } from './plugins/plugin-types.ts';
import { newRegistry, pluginContext, type Registry } from './plugins/registry.ts';

export { missingFrom, type Registered, type Registry, type Tables } from './plugins/registry.ts';

const loaded = new Map<string, { fingerprint: string; registry: Registry }>();
let loads = 0;

/** All that the project's plugins register. They are run again only when they have changed. It never throws. */
export function loadPlugins(project: Project): Registry {
  const plugins = pluginFiles(project);
  if (plugins.length === 0) return newRegistry();
  const fingerprint = fingerprintOf(plugins);
  const earlier = loaded.get(project.root);
  // A plugin that lacked a package is loaded again, as the package may have been installed since.
  if (earlier?.fingerprint === fingerprint && !earlier.registry.problems.some(lacksModule)) return earlier.registry;
  const registry = registerAll(project, plugins);
  loaded.set(project.root, { fingerprint, registry });
  return registry;
}

const lacksModule = ({ message }: Problem) => message.includes('Cannot find module');

function registerAll(project: Project, plugins: PluginFile[]): Registry {
  const tsx: typeof Tsx = createRequire(import.meta.url)('tsx/cjs/api');
  // In a namespace of its own, no module of an earlier load is reused.
  const loader = tsx.register({ namespace: `pawl-plugins-${++loads}` });
  let registry = newRegistry();
  for (const { path, registers } of plugins) {
    const file = shownPath(project, path);
    if (!registers) {
      const message = 'This file does not export "register", so it is not loaded.';
      const hint = 'Write `export function register(context) {…}`, or start its name with _ if it is a helper.';
      registry.problems.push({ severity: 'warning', file, line: 1, column: 1, message, hint });
      continue;
    }
    try {
      const extended = newRegistry(registry);
      register(loader.require(path, path), pluginContext(extended, file));
      registry = extended;
    } catch (error) {
      registry.problems.push({ ...failureOf(error, path), severity: 'error', file });
    }
  }
  loader.unregister();
  return registry;
}

function register(plugin: { register(context: PluginContext): unknown }, context: PluginContext): void {
  const result = plugin.register(context);
  if (!(result instanceof Promise)) return;
  result.catch(() => {});
  throw new Error('"register" must not be async. Do slow work inside the functions that it registers.');
}

function failureOf(error: unknown, path: string): Omit<Problem, 'severity' | 'file'> {
  const trace = (error instanceof Error && error.stack) || '';
  const [, line = '1', column = '1'] = trace.split(path)[1]?.match(/^[^:\s]*:(\d+):(\d+)/) ?? [];
  const cause = messageOf(error)
    .replace(/^Transform failed.*\n|\nRequire stack:[\s\S]*/g, '')
    .replace(`${path}:${line}:${column}: ERROR: `, '');
  return {
    line: Number(line),
    column: Math.max(1, Number(column)),
    message: `This plugin failed to load: ${cause}`,
    hint: 'Nothing that it registers is available until that is put right.',
  };
}
