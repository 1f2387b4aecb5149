import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import type { GuardedPath } from '../plan/guarded-path.ts';
import { StepError } from './step-runner.ts';

export const guardedPathSchema = z.object({ path: z.string().min(1), within: z.string().optional() });

/** The absolute path. Fails the step if a value has led it out of its folder, through a symlink too. */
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
