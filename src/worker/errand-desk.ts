import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Host } from '../activities/host.ts';
import type { Build } from '../project/folder/build.ts';
import { socketFolder } from '../project/folder/project.ts';
import { ERRAND_SOCKET, readLine, withSocketPath } from '../project/supervisor/socket.ts';

/** Takes errands from commands until `signal` aborts. A command that gets no answer does its work itself. */
export async function takeErrands({ project, temporal }: Host, build: Build, signal: AbortSignal): Promise<void> {
  const answer = async (socket: Socket) => {
    const hungUp = new AbortController();
    socket.on('error', () => {}).on('close', () => hungUp.abort());
    const line = await readLine(socket);
    if (line === undefined || signal.aborted) return undefined;
    const { runErrand } = await import('../client/errands/run-errand.ts');
    return runErrand({ temporal, build }, line, hungUp.signal);
  };
  const server = createServer(async (socket) => {
    const answered = await answer(socket).catch(() => undefined);
    socket.end(answered ? `${JSON.stringify(answered)}\n` : '');
  });
  // The socket is that of a worker which has died or is ending. It is never closed, as that would delete a successor's.
  rmSync(join(socketFolder(project), ERRAND_SOCKET), { force: true });
  await withSocketPath(project, ERRAND_SOCKET, (path) => once(server.listen(path), 'listening'));
}
