import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { orUndefined } from '../../../protocol/errors.ts';
import type { Project } from '../../folder/project.ts';
import { readAnyText } from '../../system/read-text.ts';
import { statOf } from '../../system/stat-of.ts';

export interface PluginFile {
  /** Absolute. */
  path: string;
  /** Whether its text exports `register`. No other file is ever run, since a script acts as soon as it is loaded. */
  registers: boolean;
}

const EXTENSIONS = ['.ts', '.mts', '.js', '.mjs'];
const NOT_A_PLUGIN = /^[._]|\.(d|test|spec)\.\w+$/;
const EXPORTS_REGISTER = /^\s*export\s+(?:(?:async\s+)?(?:function|const)\s+register\b|\{[^}]*\bregister\s*[,}])/m;
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.\.?\/[^'"]*)['"]/g;

/** `plugins/NAME.ts`, `plugins/NAME/index.ts` and `workflows/NAME/index.ts`, in that folder's name order. */
export function pluginFiles({ root }: Project): PluginFile[] {
  const describe = (path: string) => ({ path, registers: EXPORTS_REGISTER.test(textOf(path)) });
  const own = pathsIn(join(root, 'plugins')).flatMap((path) => (isScript(path) ? path : (indexOf(path) ?? [])));
  const amongExecutors = pathsIn(join(root, 'workflows')).flatMap((path) => indexOf(path) ?? []);
  return [...own.map(describe), ...amongExecutors.map(describe).filter(({ registers }) => registers)];
}

/** The text of these plugins and of all that they import by a relative path, by absolute path. */
export function sourcesOf(plugins: PluginFile[]): Map<string, string> {
  const sources = new Map(plugins.map(({ path }) => [path, textOf(path)]));
  for (const [path, text] of sources) {
    for (const [, specifier = ''] of text.matchAll(RELATIVE_IMPORT)) {
      const imported = fileFor(resolve(dirname(path), specifier));
      if (imported && !sources.has(imported)) sources.set(imported, textOf(imported));
    }
  }
  return sources;
}

/** A hash of their sources. Empty if there are none. */
export function fingerprintOf(plugins: PluginFile[]): string {
  if (plugins.length === 0) return '';
  const hash = createHash('sha256');
  for (const [path, text] of sourcesOf(plugins)) hash.update(`${path}\0${text}\0`);
  return hash.digest('hex').slice(0, 16);
}

const isFile = (path: string) => statOf(path)?.isFile() ?? false;
const isScript = (path: string) => EXTENSIONS.some((extension) => path.endsWith(extension)) && isFile(path);
const withExtension = (stem: string) => EXTENSIONS.map((extension) => stem + extension).find(isFile);
const indexOf = (folder: string) => withExtension(join(folder, 'index'));

function fileFor(path: string): string | undefined {
  return isFile(path) ? path : (withExtension(path.replace(/\.m?js$/, '')) ?? indexOf(path));
}

const textOf = (path: string) => orUndefined(() => readAnyText(path)) ?? '';

function pathsIn(folder: string): string[] {
  const names = orUndefined(() => readdirSync(folder).filter((name) => !NOT_A_PLUGIN.test(name))) ?? [];
  return names.sort().map((name) => join(folder, name));
}
