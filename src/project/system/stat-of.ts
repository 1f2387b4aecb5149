import { type Stats, statSync } from 'node:fs';

/** Like `statSync`, but undefined for a path that cannot be reached for any reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
