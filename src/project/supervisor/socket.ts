import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmdirSync, symlinkSync, unlinkSync } from 'node:fs';
import { createConnection, type Socket } from 'node:net';
import { join } from 'node:path';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import { type Project, socketFolder } from '../folder/project.ts';
import type { Method, RequestOf, ResultOf, SupervisorAnswer } from './messages.ts';

/** macOS allows 103 bytes and Linux 107; a longer path is silently cut short. */
const MAX_SOCKET_PATH_BYTES = 100;
/** This is longer than a server and a worker may take to start or to stop. */
const REPLY_TIMEOUT_MS = 180_000;
const NOBODY_LISTENS = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'ENOTSOCK'];

/** Where the supervisor's worker takes errands. */
export const ERRAND_SOCKET = 'errands.sock';

/** Supervisors are numbered by links to their sockets (see `claimSocket`). Only the one with this number may be alive. */
export function latestTerm(project: Project): number {
  const folder = socketFolder(project);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return Math.max(0, ...names.map(Number).filter(Number.isInteger));
}

/** Calls `use` with a path to the socket `name` that is short enough to bind or connect to. */
export async function withSocketPath<T>(project: Project, name: string, use: (path: string) => Promise<T>): Promise<T> {
  const path = join(socketFolder(project), name);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return use(path);
  // The alias lies in /tmp, because tmpdir() may itself be too long.
  const scratch = mkdtempSync('/tmp/pawl-');
  const alias = join(scratch, 's');
  symlinkSync(socketFolder(project), alias);
  try {
    return await use(join(alias, name));
  } finally {
    unlinkSync(alias);
    rmdirSync(scratch);
  }
}

/** A connection to the project's supervisor, if it has one. A supervisor is not idle while a connection is open. */
export async function dial(project: Project, term = latestTerm(project)): Promise<Socket | undefined> {
  return term === 0 ? undefined : dialSocket(project, String(term));
}

export function dialSocket(project: Project, name: string): Promise<Socket | undefined> {
  return withSocketPath(project, name, async (path) => {
    const socket = createConnection(path).on('error', () => {});
    try {
      await once(socket, 'connect');
      return socket;
    } catch (cause) {
      if (NOBODY_LISTENS.includes((cause as NodeJS.ErrnoException).code ?? '')) return undefined;
      throw new PawlError('environment', `Cannot reach pawl's supervisor: ${messageOf(cause)}`, { cause });
    }
  });
}

/**
 * Sends the supervisor a request, and throws if it refuses. Yields undefined if there is no supervisor, or it ended
 * before it answered. `patient` lifts the time limit, for an answer that waits for steps.
 */
export async function ask<M extends Method>(
  project: Project,
  method: M,
  request: RequestOf<M>,
  { patient = false } = {},
): Promise<ResultOf<M> | undefined> {
  const socket = await dial(project);
  if (!socket) return undefined;
  let timedOut = false;
  socket.setTimeout(patient ? 0 : REPLY_TIMEOUT_MS, () => {
    timedOut = true;
    socket.destroy();
  });
  socket.write(`${JSON.stringify({ method, request })}\n`);
  const line = await readLine(socket);
  socket.destroy();
  if (timedOut) {
    throw new PawlError('environment', `pawl's supervisor for ${project.root} does not answer. Is it suspended?`);
  }
  if (line === undefined) return undefined;
  const reply: SupervisorAnswer<M> = JSON.parse(line);
  if ('error' in reply) throw new PawlError('environment', reply.error);
  return reply.result;
}

/** Keeps the supervisor from ending as idle, until the socket is destroyed. */
export async function hold(project: Project, onDown: () => void): Promise<Socket | undefined> {
  const socket = await dial(project);
  if (!socket) return undefined;
  socket.write(`${JSON.stringify({ method: 'hold', request: {} })}\n`);
  void readLine(socket).then((line) => line && 'result' in JSON.parse(line) && onDown());
  return socket.unref();
}

/** Reads the one line of JSON that the other side sends. Undefined if the socket closes first. */
export function readLine(socket: Socket): Promise<string | undefined> {
  return new Promise((resolve) => {
    let text = '';
    socket.setEncoding('utf8');
    socket.on('data', (chunk: string) => {
      text += chunk;
      if (chunk.endsWith('\n')) resolve(text);
    });
    socket.on('close', () => resolve(undefined));
  });
}
