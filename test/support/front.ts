import { once } from 'node:events';
import { createServer, request as forward, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Write {
  url: string;
  body: string;
  /** Hands the write to the site, and waits for the site's answer, which the sender does not get. */
  store(): Promise<void>;
  /** Answers in the site's place. */
  answer(status: number): void;
  drop(): void;
}

type Mishap = { fits: (write: Write) => boolean; befall: (write: Write) => unknown };

export type Front = Awaited<ReturnType<typeof startFront>>;

/** A reverse proxy ahead of a real site on loopback, which lets a test decide the fate of a write. */
export async function startFront(port: number) {
  const mishaps: Mishap[] = [];
  const writes: Write[] = [];
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const { method, url = '', headers } = request;
    const send = async () => {
      const sent = forward({ host: '127.0.0.1', port, method, path: url, headers, agent: false }).end(bytes);
      return (await once(sent, 'response'))[0] as IncomingMessage;
    };
    const write: Write = {
      url,
      body: bytes.toString(),
      store: async () => void (await buffer(await send())),
      answer: (status) => void response.writeHead(status).end('Something went wrong.'),
      drop: () => request.socket.destroy(),
    };
    if (method !== 'GET') writes.push(write);
    const index = method === 'GET' ? -1 : mishaps.findIndex(({ fits }) => fits(write));
    if (index >= 0) return void mishaps.splice(index, 1)[0]!.befall(write);
    const reply = await send().catch(write.drop);
    if (!reply || !('pipe' in reply && 'statusCode' in reply)) return;
    const { connection: _, ...kept } = reply.headers;
    reply.on('error', write.drop).pipe(response.writeHead(reply.statusCode!, kept));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Every request but a GET that has come so far. */
    writes,
    /** The next write that fits is handed to `befall`, and not to the site. */
    onNext: (fits: Mishap['fits'], befall: Mishap['befall']) => void mishaps.push({ fits, befall }),
    /** How many of those have not come to pass. */
    pending: () => mishaps.length,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
