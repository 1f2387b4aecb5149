import { once } from 'node:events';
import { createConnection } from 'node:net';

export const LOOPBACK = '127.0.0.1';

const LOOPBACK_HOST = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1\]|\[::ffff:7f\w\w:\w+\])$/;

export const isLoopback = ({ hostname }: URL) => LOOPBACK_HOST.test(hostname);

/** Whether a program on this machine listens on the port. */
export function answers(port: number): Promise<boolean> {
  const socket = createConnection(port, LOOPBACK);
  return once(socket, 'connect')
    .then(() => true)
    .catch(() => false)
    .finally(() => socket.destroy());
}
