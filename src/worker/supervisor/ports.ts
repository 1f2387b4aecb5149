import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { answers, LOOPBACK } from '../../project/system/loopback.ts';
import { poll } from '../../project/system/poll.ts';

interface Ports {
  port: number;
  uiPort: number;
}

export interface HostAndPort {
  host: string;
  port: number;
}

/** Ports to which no browser connects: "bad ports" of the Fetch standard that need no privilege and are seldom used. */
const BARRED_PORTS = [1719, 1720, 1723, 3659, 4045, 5060, 5061, 6566, 6665, 6666, 6667, 6668, 6669, 6697, 10_080];
const USUAL_PORT = 7233;
const UI_OFFSET = 1000;
/** A server whose supervisor was killed may need a moment to let go of its port. */
const RELEASE_WAIT_MS = 1000;

/**
 * Chooses the server's ports. It prefers those of last time, so that open clients and browser tabs go on working.
 * @param wanted `PAWL_PORT`: the only port to use, or 0 to stay off the usual one.
 */
export async function choosePorts(wanted: number | undefined, last: Partial<Ports>): Promise<Ports> {
  const lastPort = last.port;
  if (lastPort) await poll(() => isFree(lastPort), RELEASE_WAIT_MS);
  if (wanted && !(await isFree(wanted))) {
    throw new Error(`port ${wanted}, which PAWL_PORT asks for, is taken. Free it, or change or unset PAWL_PORT.`);
  }
  const port = wanted || (await firstFree([last.port, wanted === 0 ? undefined : USUAL_PORT]));
  const uiPort = await firstFree([port === last.port ? last.uiPort : undefined, port + UI_OFFSET], port);
  return { port, uiPort };
}

/**
 * Chooses ports that no web page can reach, for Temporal's UI and metrics, which answer anyone. Either is absent if all
 * such ports are taken. The metrics cannot be switched off, and must lie on the server's own address.
 */
export async function chooseBarredPorts(): Promise<{ ui?: HostAndPort; metrics?: HostAndPort }> {
  const metrics = await barredPort(LOOPBACK);
  // Linux has millions of loopback addresses, and macOS only one.
  const own = `127.${randomInt(1, 255)}.${randomInt(1, 255)}.${randomInt(1, 255)}`;
  return { metrics, ui: await barredPort(process.platform === 'linux' ? own : LOOPBACK, metrics?.port) };
}

async function barredPort(host: string, except?: number): Promise<HostAndPort | undefined> {
  // The search starts at a random port, as other projects may be choosing too.
  const first = randomInt(BARRED_PORTS.length);
  for (const port of [...BARRED_PORTS.slice(first), ...BARRED_PORTS.slice(0, first)]) {
    if (port !== except && (await isFree(port, host))) return { host, port };
  }
  return undefined;
}

export async function firstFree(preferred: (number | undefined)[], except?: number): Promise<number> {
  // These lie below the ports of outgoing connections, one of which could take ours while the server restarts.
  const others = Array.from({ length: 100 }, () => randomInt(20_000, 30_000));
  for (const port of [...preferred, ...others]) {
    if (port && port !== except && (await isFree(port))) return port;
  }
  throw new Error(`no port can be opened on ${LOOPBACK}.`);
}

async function isFree(port: number, host = LOOPBACK): Promise<boolean> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, host), 'listening');
  } catch {
    return false;
  }
  await once(server.close(), 'close');
  // macOS lets us bind a port on loopback while another program listens on it on all addresses.
  return process.platform === 'linux' || !(await answers(port));
}
