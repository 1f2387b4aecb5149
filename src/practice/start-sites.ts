import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { controlSite } from './control-site.ts';
import { huggingFaceSite } from './huggingface/site.ts';
import { linkedInSite } from './linkedin/site.ts';
import { modelSite } from './model.ts';
import { listener, type Origins } from './web.ts';
import { World } from './world.ts';
import { xSite } from './x/site.ts';

/**
 * Serves each site on a loopback port of its own, with the state in `folder`. It takes the same ports as last time
 * where they are free, since receipts hold links to them.
 */
export async function startSites(folder: string): Promise<Origins> {
  const world = new World(folder);
  const originsFile = join(folder, 'origins.json');
  const last: Partial<Origins> = existsSync(originsFile) ? JSON.parse(readFileSync(originsFile, 'utf8')) : {};
  const origins: Origins = { index: '', huggingface: '', x: '', linkedin: '', model: '' };
  const pause = async () => {
    if (world.switches.delayMs > 0) await sleep(world.switches.delayMs);
  };
  const listeners = [
    ['huggingface', listener(huggingFaceSite(world), pause)],
    ['x', listener(xSite(world), pause)],
    ['linkedin', listener(linkedInSite(world), pause)],
    ['model', listener(modelSite(world), pause)],
    ['index', listener(controlSite(world, origins))],
  ] as const;

  for (const [name, answer] of listeners) {
    // Chrome resends a request when a site closes a kept-alive connection under it, so these never do.
    const server = createServer({ keepAliveTimeout: 0 }, answer);
    const lastPort = last[name] ? Number(new URL(last[name]).port) : 0;
    origins[name] = await listen(server, lastPort).catch(() => listen(server, 0));
  }
  await writeFileAtomic(originsFile, JSON.stringify(origins));
  return origins;
}

async function listen(server: Server, port: number): Promise<string> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
