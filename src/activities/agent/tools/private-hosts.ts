import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { BlockList } from 'node:net';
import { StepError } from '../../step-runner.ts';

/** This machine, local networks and VPNs, and a cloud's own services. IPv4 rules also hold for its IPv6 spelling. */
const PRIVATE_NETWORKS = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12', '192.168.0.0/16'],
  ...['::/127', 'fc00::/7', 'fe80::/10'],
];

const privateNetworks = new BlockList();
for (const network of PRIVATE_NETWORKS) {
  const [address = '', prefix] = network.split('/');
  privateNetworks.addSubnet(address, Number(prefix), address.includes(':') ? 'ipv6' : 'ipv4');
}

/**
 * A page can tell a model what to fetch next, and what answers on a private address often asks for no login.
 *
 * @returns The addresses that were checked, as the name may resolve to others next time. Undefined if any will do.
 */
export async function publicAddressesOf(
  { host, hostname }: URL,
  env: Record<string, string>,
): Promise<LookupAddress[] | undefined> {
  const allowed: string[] = env.PAWL_FETCH_HOSTS?.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (allowed.includes(host) || allowed.includes(hostname)) return undefined;
  // A name that this machine cannot resolve is left to its proxy, or fails in the request.
  const found = await lookup(hostname.replace(/^\[|\]$/g, ''), { all: true }).catch(() => []);
  if (!found.some(({ address, family }) => privateNetworks.check(address, family === 6 ? 'ipv6' : 'ipv4')))
    return found;
  throw new StepError(
    `${host} is on this machine or a private network, and was not fetched. The user can allow it with PAWL_FETCH_HOSTS=${host} in .env.`,
  );
}
