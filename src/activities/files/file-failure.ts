import type { GuardedPath } from '../../plan/guarded-path.ts';
import type { FailureCode } from '../../plan/step-outcome.ts';
import { messageOf } from '../../protocol/errors.ts';
import { resolveGuarded } from '../guarded-path.ts';
import { StepError } from '../step-runner.ts';

const DENIED = 'permission is denied. Check the owner and mode of the file and its folders.';
const FILE_IN_PATH = 'a part of the path is a file, not a folder.';

const CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full. Free some space and run again.',
  EDQUOT: 'the disk quota is used up. Free some space and run again.',
  EFBIG: 'the file would be larger than the system allows.',
  EACCES: DENIED,
  EPERM: DENIED,
  EROFS: 'the file system is read-only.',
  ENOENT: "there is no such file. A relative path starts from the run's directory.",
  EISDIR: 'it is a folder, not a file.',
  ENOTDIR: FILE_IN_PATH,
  EEXIST: FILE_IN_PATH,
  ENAMETOOLONG: 'the name is too long.',
  ELOOP: 'its symbolic links go round in a circle.',
};

/** A file system error in plain words. */
export function fileFailure(
  action: 'read' | 'write',
  path: string,
  error: unknown,
  code: FailureCode = 'error',
): StepError {
  if (error instanceof StepError) return error;
  const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
  return new StepError(`Could not ${action} ${path}: ${cause}`, { code }, { cause: error });
}

/** `resolveGuarded`, which looks at the file system and so can meet the same errors. */
export function resolveFile(action: 'read' | 'write', guarded: GuardedPath, cwd: string): string {
  try {
    return resolveGuarded(guarded, cwd);
  } catch (error) {
    throw fileFailure(action, guarded.path, error);
  }
}
