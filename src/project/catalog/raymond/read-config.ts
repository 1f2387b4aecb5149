import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import { reading } from '../../../formats/raymond/fault.ts';
import { type Choices, parseChoices } from '../../../formats/raymond/settings.ts';
import { readText } from '../../system/read-text.ts';

/** The folder that holds `.raymond/`, or is to, and what its config.toml says. @throws Fault */
export function readConfig(cwd: string): { home: string; choices: Choices } {
  const folders = upToGitRoot(cwd);
  const holding = (path: string) => folders.find((folder) => existsSync(join(folder, path)));
  const home = holding('.raymond/config.toml');
  if (home === undefined) return { home: holding('.raymond') ?? folders.at(-1) ?? cwd, choices: {} };

  const file = join(home, '.raymond/config.toml');
  const table = reading(file, () => parse(readText(file)).raymond);
  return { home, choices: parseChoices(table ?? {}, `[raymond] in ${file}`) };
}

/** The folders from `cwd` up to its repository's root. Outside a repository, only `cwd`. */
function upToGitRoot(cwd: string): string[] {
  const folders = [];
  for (let folder = cwd; ; folder = dirname(folder)) {
    folders.push(folder);
    if (existsSync(join(folder, '.git'))) return folders;
    if (dirname(folder) === folder) return [cwd];
  }
}
