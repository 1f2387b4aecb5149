import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './chrome.ts';
import { eventually } from './eventually.ts';

const program = process.env.PAWL_TEST_NTFY;

/** For `describe.skipIf`. In CI nothing is skipped, so there a missing ntfy fails its tests. */
export const withoutNtfy = !program && !process.env.CI;
if (withoutNtfy) console.warn('Skipping the tests on ntfy: PAWL_TEST_NTFY does not name an ntfy program.');

export interface NtfyMessage {
  title: string;
  message: string;
  sequence_id?: string;
  actions?: { label: string; url: string; method: string; body: string; headers?: Record<string, string> }[];
}

export type Ntfy = Awaited<ReturnType<typeof startNtfy>>;

/** A real ntfy on loopback that keeps its messages over a restart. Every topic is open until `access` says otherwise. */
export async function startNtfy() {
  if (!program) throw new Error('Set PAWL_TEST_NTFY to the path of an ntfy program.');
  const folder = mkdtempSync(join(process.env.PAWL_TEST_TMP ?? tmpdir(), 'ntfy-'));
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const env = {
    NTFY_CONFIG_FILE: join(folder, 'server.yml'),
    NTFY_LISTEN_HTTP: address,
    NTFY_CACHE_FILE: join(folder, 'cache.db'),
    NTFY_AUTH_FILE: join(folder, 'auth.db'),
    NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS: '127.0.0.1',
    NTFY_PASSWORD: 'practice-only-1',
  };
  writeFileSync(env.NTFY_CONFIG_FILE, '');
  const command = (...args: string[]) => promisify(execFile)(program, args, { env });
  let server: ChildProcess | undefined;

  async function start() {
    server = spawn(program!, ['serve'], { env, stdio: 'ignore' });
    await eventually(async () => (await fetch(`${url}/v1/health`)).ok);
  }
  async function stop() {
    const running = server;
    server = undefined;
    if (running?.kill('SIGKILL')) await once(running, 'exit');
  }
  await start();

  return {
    url,
    start,
    stop,
    access: (user: string, topic: string, permission: string) => command('access', user, topic, permission),
    /** Makes a user who may use every topic, and yields their token. */
    async addUser(): Promise<string> {
      await command('user', 'add', '--role=admin', 'owner');
      const { stdout, stderr } = await command('token', 'add', 'owner');
      return /tk_\w+/.exec(stdout + stderr)![0];
    },
    /** What a phone that subscribes to the topic gets, oldest first. */
    async messages(topic: string, token?: string): Promise<NtfyMessage[]> {
      const reply = await fetch(`${url}/${topic}/json?poll=1`, {
        headers: token ? { authorization: `Bearer ${token}` } : {},
      });
      return (await reply.text())
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
    /** Sends the request that the app sends for a button. */
    async press({ actions }: NtfyMessage, label: string, instead?: string) {
      const { url, method, body, headers } = actions!.find((action) => action.label === label)!;
      const reply = await fetch(url, { method, headers, body: instead ?? body });
      if (!reply.ok) throw new Error(`ntfy answered the button with ${reply.status}.`);
    },
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
