import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageRoot } from '../project/build.ts';
import type { Project } from '../project/project.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';

export interface InitFile {
  /** Relative to the project. */
  file: string;
  action: 'created' | 'extended' | 'kept';
}

const IGNORED = ['.pawl/', '.env', 'workflows/state.json', 'workflows/.tmp/', 'agent-browser.json'];

/** Adds what a project lacks: the shipped definitions, the browser targets and the lines of `.gitignore`. */
export function initProject({ root }: Project): InitFile[] {
  try {
    const shipped = [...shippedDefinitions(), 'config/browser-targets.json'];
    return [...shipped.map((file) => create(root, file, readFileSync(join(packageRoot, file)))), extendGitignore(root)];
  } catch (cause) {
    const hint = 'Put that right and run `pawl init` again.';
    throw new PawlError('environment', `Cannot set up ${root}: ${messageOf(cause)}. ${hint}`, { cause });
  }
}

function shippedDefinitions(): string[] {
  return readdirSync(join(packageRoot, 'definitions'), { recursive: true, encoding: 'utf8' })
    .map((name) => join('definitions', name))
    .filter((file) => statSync(join(packageRoot, file)).isFile())
    .sort();
}

function create(root: string, file: string, content: Buffer): InitFile {
  const path = join(root, file);
  if (existsSync(path)) return { file, action: 'kept' };
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { flag: 'wx' });
  return { file, action: 'created' };
}

function extendGitignore(root: string): InitFile {
  const file = '.gitignore';
  const path = join(root, file);
  const before = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  const present = (before ?? '').split('\n').map((line) => line.trim());
  const missing = IGNORED.filter((line) => !present.includes(line));
  if (missing.length === 0) return { file, action: 'kept' };
  appendFileSync(path, `${before && !before.endsWith('\n') ? '\n' : ''}${missing.join('\n')}\n`);
  return { file, action: before === undefined ? 'created' : 'extended' };
}
