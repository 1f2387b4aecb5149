import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import type { GuardedPath } from '../plan/guarded-path.ts';
import { StepError } from './step-runner.ts';

/** Makes the path absolute. Fails the step if an expression has led it out of `within`, even through a symlink. */
export function resolveGuarded({ path, within }: GuardedPath, cwd: string): string {
  const absolute = resolve(cwd, path);
  if (within === undefined) return absolute;
  const folder = resolve(cwd, within);
  const [first] = relative(followLinks(folder), followLinks(absolute)).split(sep);
  if (first !== '..') return absolute;
  throw new StepError(
    `The path ${JSON.stringify(path)} leads out of ${folder}, which a value may not do. ` +
      'Write the folder in the definition itself, ahead of the expression, or name it with ${NAME}.',
    { code: 'permanent' },
  );
}

/** Like `realpath`, for a path whose end may not exist yet. */
export function followLinks(path: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    const folder = followLinks(dirname(path));
    const dangling = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return dangling ? followLinks(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
  }
}
