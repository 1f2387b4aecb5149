import { lstat, readdir, readlink } from 'node:fs/promises';

const OWNER_WRITES = 0o200;

/**
 * The real paths of the files that a program has open for writing. Only Linux tells, and only of this user's programs,
 * so elsewhere a file's staying the same must do.
 */
export async function filesBeingWritten(among: Set<string>): Promise<Set<string>> {
  const found = new Set<string>();
  const namesIn = (folder: string) => readdir(folder).catch(() => []);
  for (const pid of (await namesIn('/proc')).filter((name) => /^\d+$/.test(name))) {
    const looks = (await namesIn(`/proc/${pid}/fd`)).map(async (fd) => {
      const link = `/proc/${pid}/fd/${fd}`;
      const path = await readlink(link);
      if (among.has(path) && (await lstat(link)).mode & OWNER_WRITES) found.add(path);
    });
    // A file may be closed while we look.
    await Promise.allSettled(looks);
  }
  return found;
}
