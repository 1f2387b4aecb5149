import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { LOOPBACK } from '../project/system/loopback.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';

export interface MetricsPort {
  /** Where the SDK is to serve. */
  bindAddress: string;
  close(): void;
}

/**
 * Listens where `PAWL_METRICS` says, and passes connections on to the SDK. That keeps its own port until the process
 * ends, but a worker that is finishing its steps must leave this one to its successor.
 */
export async function openMetricsPort(setting: string): Promise<MetricsPort> {
  const address = /^\d+$/.test(setting) ? `${LOOPBACK}:${setting}` : setting;
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(address) ?? [];
  const inner = await anyFreePort();
  const front = createServer((socket) => pipeline(socket, connect(inner, LOOPBACK), socket, () => {}));
  try {
    await once(front.listen(Number(port), host), 'listening');
  } catch (cause) {
    const advice = 'Give each worker a free port in PAWL_METRICS, such as 9464 or 0.0.0.0:9464.';
    throw new PawlError('environment', `Cannot serve metrics at ${address}: ${messageOf(cause)}. ${advice}`);
  }
  front.unref();
  return { bindAddress: `${LOOPBACK}:${inner}`, close: () => void front.close() };
}

async function anyFreePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
