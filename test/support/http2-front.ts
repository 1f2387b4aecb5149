import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { createSecureServer } from 'node:http2';
import type { AddressInfo, Socket } from 'node:net';
import { onTestFinished } from 'vitest';

const SELF_SIGNED = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -keyout -';

/**
 * Serves a test site over TLS until the test ends, by HTTP/2 to a client that offers it. Its `/stream` is an event
 * stream that stays open. Chrome needs `--ignore-certificate-errors` for it.
 */
export async function startHttp2Front(siteUrl: string) {
  const pem = execFileSync('openssl', SELF_SIGNED.split(' '), { stdio: 'pipe' });
  const server = createSecureServer({ key: pem, cert: pem, allowHTTP1: true }, async (request, response) => {
    const { method, url } = request;
    if (url === '/stream') {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      return void response.write(':\n\n');
    }
    try {
      const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !name.startsWith(':')));
      const asking = request.pipe(httpRequest(siteUrl + url, { method, headers, agent: false }));
      const [reply] = await once(asking, 'response');
      const { connection, 'transfer-encoding': _, ...kept } = reply.headers;
      response.writeHead(reply.statusCode, kept);
      reply.pipe(response);
    } catch {
      response.destroy();
    }
  });
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  /** Drops every connection. A site's handler may return this. */
  const cut = () => {
    for (const socket of sockets.splice(0)) socket.destroy();
    return 'hold' as const;
  };
  onTestFinished(() => {
    server.close();
    cut();
  });
  return { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`, cut };
}
