import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

const MEGABYTE = Buffer.alloc(2 ** 20, 'x');

/** Answers `/N` with N megabytes, and any other path without end. `mostUnderWay` is the peak of the open replies' sum. */
export async function startFlood() {
  let underWay = 0;
  const server = createServer((request, response) => {
    const wanted = Number(request.url?.slice(1)) || Infinity;
    let sent = 0;
    const pour = () => {
      if (sent === wanted) return void response.end();
      sent += 1;
      flood.mostUnderWay = Math.max(flood.mostUnderWay, ++underWay);
      response.write(MEGABYTE, (error) => error || pour());
    };
    response.on('close', () => {
      underWay -= sent;
    });
    pour();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const flood = { url, mostUnderWay: 0, close: () => server.close().closeAllConnections() };
  return flood;
}
