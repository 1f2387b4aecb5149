import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';
import { LOOPBACK } from '../../project/system/loopback.ts';
import { foreignness } from '../../protocol/foreignness.ts';
import type { HostAndPort } from './ports.ts';

const NOT_FOR_OTHER_SITES = { 'x-frame-options': 'SAMEORIGIN', 'cross-origin-resource-policy': 'same-origin' };

/** A proxy for Temporal's UI that refuses other sites. The UI itself answers anyone, so it has a port that browsers bar. */
export class UiFront {
  readonly #server = createServer((incoming, response) => this.#answer(incoming, response));
  #ui: HostAndPort | undefined;

  async open(port: number, ui: HostAndPort | undefined): Promise<void> {
    this.#ui = ui;
    await once(this.#server.listen(port, LOOPBACK), 'listening');
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  #answer(incoming: IncomingMessage, response: ServerResponse): void {
    const refuse = (status: number, text: string) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(text);
    };
    const { method, url: path, headers } = incoming;
    const foreign = foreignness("Temporal's UI", headers);
    if (foreign || !this.#ui) {
      refuse(
        foreign ? 403 : 503,
        foreign ?? "Temporal's UI found no free port. Run `pawl down` in another project and here.",
      );
      return;
    }
    const passed = request({ ...this.#ui, method, path, headers, agent: false }, (reply) => {
      response.writeHead(reply.statusCode ?? 502, { ...reply.headers, ...NOT_FOR_OTHER_SITES });
      pipeline(reply, response, () => {});
    });
    passed.on('error', () => refuse(502, 'The Temporal server is starting. Try again in a moment.'));
    response.on('close', () => passed.destroy());
    incoming.pipe(passed);
  }
}
