import { once } from 'node:events';
import { createServer } from 'node:http';
import { eventually } from '../support/eventually.ts';

/** A proof settles nothing once its address has changed, so its recording and its test must agree on a port. */
const PORT = 23817;
export const WALL_URL = `http://127.0.0.1:${PORT}/wall`;

/** Serves the page that the proof looks at, once the port is free. Yields what closes it. */
export async function serveWall(text: string): Promise<() => void> {
  const server = createServer((_, response) => response.setHeader('content-type', 'text/html').end(`<p>${text}</p>`));
  await eventually(() => once(server.listen(PORT, '127.0.0.1'), 'listening'));
  return () => server.close().closeAllConnections();
}
