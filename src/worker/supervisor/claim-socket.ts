import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { type Project, socketFolder } from '../../project/folder/project.ts';
import { dial, latestTerm, withSocketPath } from '../../project/supervisor/socket.ts';

/**
 * Makes this process the project's one supervisor, or yields undefined if another is. The result tells whether the
 * claim still stands, which it does until the state folder is moved or deleted.
 *
 * Replacing a dead supervisor's socket under one fixed name would be a race: the slower of two processes deletes
 * what the faster has just made. So each listens under its own name, and then links the next number to it, which
 * only one can do. The kernel closes the socket however its process ends, so there is no stale lock to break.
 */
export async function claimSocket(
  project: Project,
  onConnection: (socket: Socket) => void,
): Promise<(() => boolean) | undefined> {
  const folder = socketFolder(project);
  const name = `${randomBytes(4).toString('hex')}.sock`;
  const server = createServer(onConnection);
  chmodSync(folder, 0o700);
  await withSocketPath(project, name, (path) => once(server.listen(path), 'listening'));
  process.on('exit', () => rmSync(join(folder, name), { force: true }));

  for (;;) {
    const last = latestTerm(project);
    const incumbent = await dial(project, last);
    if (incumbent) return undefined;
    const link = join(folder, String(last + 1));
    // A slow process can link a number that was cleared away, so the winner's number must also be the highest.
    if (linkIfAbsent(name, link) && latestTerm(project) === last + 1) {
      clearUpTo(last, folder);
      return () => existsSync(link) && existsSync(join(folder, name));
    }
  }
}

function linkIfAbsent(target: string, link: string): boolean {
  try {
    symlinkSync(target, link);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function clearUpTo(term: number, folder: string): void {
  for (const name of readdirSync(folder).filter((entry) => Number(entry) <= term)) {
    rmSync(join(folder, readlinkSync(join(folder, name))), { force: true });
    rmSync(join(folder, name), { force: true });
  }
}
