import { LOOPBACK } from './loopback.ts';

/** A setting such as `8787` or `0.0.0.0:8787` as `host:port`. A bare port is on loopback. */
export const listenAddress = (setting: string) => (/^\d+$/.test(setting) ? `${LOOPBACK}:${setting}` : setting);

/** The options for a server's `listen`; undefined unless the address is `host:port`. */
export function hostAndPort(address: string): { host: string; port: number } | undefined {
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(address) ?? [];
  return host === undefined ? undefined : { host, port: Number(port) };
}
