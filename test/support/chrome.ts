import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchChrome } from '../../src/project/chrome/chrome.ts';
import { poll } from '../../src/project/system/poll.ts';
import { firstFree } from '../../src/worker/supervisor/ports.ts';

/** Keeps Chromium from calling home, and from asking a desktop for a keyring. */
export const QUIET_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--password-store=basic',
  '--use-mock-keychain',
];

export type TestChrome = Awaited<ReturnType<typeof startChrome>>;

/** A real Chromium on a free port, with a profile of its own. It is headless unless it is given a display. */
export async function startChrome(flags: string[] = [], { display }: { display?: string } = {}) {
  const target = {
    platform: 'test',
    cdpPort: await freePort(),
    profile: mkdtempSync(join(tmpdir(), 'pawl-chrome-')),
    proxy: null,
  };
  const launch = () =>
    launchChrome(target, {
      env: { ...process.env, DISPLAY: display },
      headless: !display,
      flags: [...QUIET_FLAGS, ...flags],
    });
  let pid: number | undefined = await launch();

  async function end(signal: 'SIGKILL' | 'SIGINT') {
    if (pid === undefined) return;
    const leader = pid;
    pid = undefined;
    if (signal === 'SIGINT') {
      send(leader, signal);
      await poll(() => !send(leader, 0), 30_000);
    }
    send(-leader, 'SIGKILL');
    await poll(() => !send(leader, 0), 30_000);
  }

  return {
    cdpPort: target.cdpPort,
    profile: target.profile,
    get pid() {
      return pid;
    },
    /** SIGKILL. Cookies of the last half minute are lost, as Chrome has not saved them yet. */
    kill: () => end('SIGKILL'),
    /** Quits as a user would, saving cookies. */
    quit: () => end('SIGINT'),
    /** Starts it on the same port and profile, after killing it if it still runs. */
    async restart() {
      await end('SIGKILL');
      pid = await launch();
    },
    async tabs(): Promise<{ id: string; url: string; title: string }[]> {
      const targets = await (await fetch(`http://127.0.0.1:${target.cdpPort}/json/list`)).json();
      return targets.filter((entry: { type: string }) => entry.type === 'page');
    },
    /** Opens a tab as the user would, with no debugger attached to it. */
    async openTab(url: string): Promise<{ id: string }> {
      const address = `http://127.0.0.1:${target.cdpPort}/json/new?${encodeURIComponent(url)}`;
      return (await fetch(address, { method: 'PUT' })).json();
    },
    async close() {
      await end('SIGKILL');
      rmSync(target.profile, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

/** A TCP relay to a loopback port. Give its `port` to pawl as `cdpPort`, and `cut` drops the link but not Chrome. */
export async function startCdpProxy(cdpPort: number) {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (client) => {
    const chrome = connect({ port: cdpPort, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [client, chrome],
      [chrome, client],
    ] as const) {
      sockets.add(from);
      from.pipe(to);
      from.on('error', () => to.destroy());
      from.on('close', () => {
        sockets.delete(from);
        to.destroy();
      });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: (server.address() as AddressInfo).port,
    isLinked: () => sockets.size > 0,
    cut,
    async close() {
      server.close();
      cut();
      await once(server, 'close');
    },
  };
}

/** The system hands out no such port by itself, so no connection takes it before the caller binds it. */
export const freePort = () => firstFree([]);

/** Whether there was a process to take the signal. */
function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
