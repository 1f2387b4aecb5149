import { existsSync, readdirSync, readFileSync, type Stats } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { Fault, reading } from '../../../formats/raymond/fault.ts';
import { fileScope, oversized, zipScope } from '../../../formats/raymond/file-scope.ts';
import type { Entry, Scope } from '../../../formats/raymond/scope.ts';
import { entryPointOf, isStateFile, resolveState, stemOf } from '../../../formats/raymond/scope.ts';
import { yamlScope } from '../../../formats/raymond/yaml-scope.ts';
import { parseSource } from '../../../formats/source/parse-source.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { readText } from '../../system/read-text.ts';
import { statOf } from '../../system/stat-of.ts';

const SCOPES_KEPT = 8;

/** The latest archives and YAML files, which would else be parsed again at each transition. */
const parsed = new Map<string, { version: string; scope: Scope }>();

export const isZip = (path: string) => /\.zip$/i.test(path);
export const isYaml = (path: string) => /\.ya?ml$/i.test(path);

/** The file beside a downloaded archive that holds its URL. */
export const originFile = (archive: string) => `${archive}.url`;

/** A scope, and the state that a path names in it, if any. */
export interface Address {
  location: string;
  state?: string;
}

/** Splits a path into a scope and a state in it, without reading either. Undefined if it names no scope. */
export function addressOf(path: string): Address | undefined {
  const isScope = (at: string, stats = statOf(at)) => stats?.isDirectory() || (stats && (isZip(at) || isYaml(at)));
  if (isScope(path)) return { location: path };
  const isOtherFile = statOf(path) !== undefined && !isStateFile(path);
  return !isOtherFile && isScope(dirname(path)) ? { location: dirname(path), state: basename(path) } : undefined;
}

/** @throws Fault */
export function entryIn(scope: Scope, named?: string): Entry {
  const state = named === undefined ? entryPointOf(scope) : resolveState(scope, named);
  return { scope, state, name: scope.kind === 'folder' && named === state ? stemOf(state) : nameOf(scope.location) };
}

export function nameOf(location: string): string {
  return basename(location, isZip(location) || isYaml(location) ? extname(location) : undefined);
}

/** Opens a scope as it is on disk now, since Raymond reads a state when an agent gets to it. @throws Fault */
export function openScope(location: string): Scope {
  const stats = statOf(location);
  if (!stats) throw new Fault(`There is no workflow at ${location}.`);
  if (stats.isDirectory()) return folderScope(location);

  const version = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  const known = parsed.get(location);
  if (known?.version === version) return known.scope;
  const scope = reading(location, () => parseScope(location, stats));
  parsed.set(location, { version, scope });
  for (const oldest of [...parsed.keys()].slice(0, -SCOPES_KEPT)) parsed.delete(oldest);
  return scope;
}

function parseScope(location: string, { size }: Stats): Scope {
  if (!isZip(location)) return yamlScope(location, parseSource(location, readText(location)));
  if (size > LIMITS.zipBytes) throw oversized(location);
  const url = existsSync(originFile(location)) ? readText(originFile(location)) : undefined;
  return zipScope(location, readFileSync(location), url);
}

function folderScope(location: string): Scope {
  const entries = reading(location, () => readdirSync(location, { withFileTypes: true }));
  const names = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
  const readFile = (name: string) => reading(name, () => readText(join(location, name)));
  return fileScope({ kind: 'folder', location }, names, readFile);
}
