import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { BlockList } from 'node:net';
import { z } from 'zod';
import type { ReplyValue } from '../../http/reply.ts';
import { type StepContext, StepError } from '../../step-runner.ts';
import { defineTool } from './tool.ts';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const SUCCESSES = [200, 201, 202, 203, 204, 206];

export const urlArgument = z.string().regex(/^https?:\/\//);

export const fetchTool = defineTool({
  name: 'fetch',
  description: 'Gets a URL, without logging in. A web page comes as its text and links.',
  args: { url: urlArgument },
  onlyReads: true,
  async run({ url }, context) {
    const { headers, text } = await get(new URL(url), context);
    return String(headers['content-type']).includes('html') ? pageText(text) : text;
  },
});

/** Gets a URL. Redirects are followed here, one by one, since each may lead to a private host. */
async function get(first: URL, context: StepContext): Promise<ReplyValue> {
  const { runHttpAt } = await import('../../http/run-http.ts');
  const expect = { status: [...SUCCESSES, ...REDIRECTS] };
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const addresses = context.planVersion === 1 ? undefined : await publicAddressesOf(url, context.env);
    const reply = (await runHttpAt(addresses, { url: url.href, expect }, context)).value as ReplyValue;
    const { location } = reply.headers;
    if (!REDIRECTS.includes(reply.status) || typeof location !== 'string') return reply;
    url = new URL(location, url);
  }
  throw new StepError(`There were more than ${MAX_REDIRECTS} redirects.`);
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: ' ' };

/** Strips a page's markup, which would fill the model's context. A model forgives the bits that this misses. */
function pageText(html: string): string {
  return html
    .replace(/<(script|style|svg)\b.*?(<\/\1>|$)|<!--.*?(-->|$)/gis, '')
    .replace(/<a\s[^<>]*?href=["']([^"'#<>][^"'<>]*)["'][^<>]*>/gi, '[$1] ')
    .replace(/<\/?(p|div|br|li|tr|h[1-6]|title)\b[^<>]*>/gi, '\n')
    .replace(/<[^<>]*>/g, ' ')
    .replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (entity, name) => ENTITIES[name] ?? entity)
    .replace(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : ' '))
    .trim();
}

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
async function publicAddressesOf(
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
