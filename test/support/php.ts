import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually } from './eventually.ts';
import { signal } from './processes.ts';

/** For `describe.skipIf`. The tests' set-up has said why, and in CI it installs the sites. */
export const withoutPhpSites = !process.env.PAWL_TEST_SITES;

export const ADMIN = { user: 'admin', password: 'practice-only-2' };
export const SYSTEM_ENV = { PATH: '/usr/sbin:/usr/bin:/bin' };

export const siteFolder = (name: string) => mkdtempSync(join(process.env.PAWL_TEST_TMP ?? tmpdir(), `${name}-`));

/** Starts a program in a process group of its own, and yields what ends that group. */
export function startServer(program: string, args: string[], env = {}): () => Promise<unknown> {
  const server = spawn(program, args, { env: { ...SYSTEM_ENV, ...env }, stdio: 'ignore', detached: true });
  const exited = once(server, 'exit');
  return () => {
    signal(-server.pid!, 'SIGKILL');
    return exited;
  };
}

/** PHP's own web server on loopback. */
export async function servePhp(root: string, port: number, probe: string) {
  const settings = ['-d', 'opcache.enable_cli=1', '-d', 'display_errors=0'];
  const stop = startServer('php', [...settings, '-S', `127.0.0.1:${port}`, '-t', root], {
    PHP_CLI_SERVER_WORKERS: '3',
  });
  await eventually(async () => (await fetch(`http://127.0.0.1:${port}${probe}`)).ok).catch(async (error) => {
    await stop();
    throw error;
  });
  return stop;
}
