import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './chrome.ts';
import { eventually } from './eventually.ts';
import { startFront } from './front.ts';

const program = process.env.PAWL_TEST_GITEA;

/** For `describe.skipIf`. In CI nothing is skipped, so there a missing Gitea fails its tests. */
export const withoutGitea = !program && !process.env.CI;
if (withoutGitea) console.warn('Skipping the tests on Gitea: PAWL_TEST_GITEA does not name a gitea program.');

export type Gitea = Awaited<ReturnType<typeof startGitea>>;

/** A real Gitea on loopback, behind a `front` that can lose its answers, with one user who owns one repository. */
export async function startGitea() {
  if (!program) throw new Error('Set PAWL_TEST_GITEA to the path of a gitea program.');
  const folder = mkdtempSync(join(process.env.PAWL_TEST_TMP ?? tmpdir(), 'gitea-'));
  const port = await freePort();
  const front = await startFront(port);
  const { url } = front;
  const [user, password] = ['example_user', 'practice-only-1'];
  const settings = {
    DEFAULT: { RUN_USER: userInfo().username, I_AM_BEING_UNSAFE_RUNNING_AS_ROOT: true },
    server: { HTTP_ADDR: '127.0.0.1', HTTP_PORT: port, ROOT_URL: `${url}/`, DISABLE_SSH: true, OFFLINE_MODE: true },
    database: { DB_TYPE: 'sqlite3', PATH: join(folder, 'gitea.db'), SQLITE_JOURNAL_MODE: 'WAL' },
    api: { MAX_RESPONSE_ITEMS: 500 },
    security: { INSTALL_LOCK: true },
    webhook: { ALLOWED_HOST_LIST: 'loopback' },
    'cron.update_checker': { ENABLED: false },
  };
  const lines = Object.entries(settings).flatMap(([section, values]) => [
    `[${section}]`,
    ...Object.entries(values).map(([key, value]) => `${key} = ${value}`),
  ]);
  mkdirSync(join(folder, 'custom/conf'), { recursive: true });
  writeFileSync(join(folder, 'custom/conf/app.ini'), `${lines.join('\n')}\n`);

  const env = { PATH: process.env.PATH, HOME: folder, GITEA_WORK_DIR: folder };
  const account = ['--username', user, '--password', password, '--email', `${user}@example.com`];
  await promisify(execFile)(program, ['migrate'], { env });
  await promisify(execFile)(program, ['admin', 'user', 'create', ...account, '--must-change-password=false'], { env });
  const server = spawn(program, ['web'], { env, stdio: 'ignore' });
  const exited = once(server, 'exit');

  async function api(path: string, json?: unknown): Promise<any> {
    const reply = await fetch(`${url}/api/v1${path}`, {
      method: json ? 'POST' : 'GET',
      headers: { authorization: `Basic ${btoa(`${user}:${password}`)}`, 'content-type': 'application/json' },
      body: JSON.stringify(json),
    });
    if (!reply.ok) throw new Error(`Gitea answered ${path} with ${reply.status}: ${await reply.text()}`);
    return reply.json();
  }
  /** Logs in as a browser would, and sends a form that the API has no call for. */
  async function submit(path: string): Promise<void> {
    const cookies = new Map<string, string>();
    const visit = async (target: string, fields?: Record<string, string>) => {
      const reply = await fetch(url + target, {
        method: fields ? 'POST' : 'GET',
        redirect: 'manual',
        headers: { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') },
        body: fields && new URLSearchParams({ ...fields, _csrf: decodeURIComponent(cookies.get('_csrf') ?? '') }),
      });
      for (const line of reply.headers.getSetCookie()) cookies.set(...(line.split(/[=;]/, 2) as [string, string]));
      if (reply.status >= 400) throw new Error(`Gitea answered ${target} with ${reply.status}.`);
    };
    await visit('/user/login', { user_name: user, password });
    await visit('/');
    await visit(path, {});
  }
  async function close() {
    server.kill('SIGKILL');
    await Promise.all([exited, front.close()]);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  try {
    await eventually(() => api('/version'));
    await api('/user/repos', { name: 'news' });
  } catch (error) {
    await close();
    throw error;
  }

  return {
    url,
    front,
    user,
    password,
    /** A GET, or with `json` a POST, as that user. */
    api,
    submit,
    repo: `${url}/${user}/news`,
    /** The repository's issues as Gitea's API has them, oldest first. */
    async issues(): Promise<{ title: string; body: string; html_url: string }[]> {
      return (await api(`/repos/${user}/news/issues?state=all&limit=500`)).reverse();
    },
    close,
  };
}
