import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, EnvHttpProxyAgent, fetch } from 'undici';
import writeFileAtomic from 'write-file-atomic';
import { Fault } from '../../../formats/raymond/fault.ts';
import { checkHash, hashInName, oversized } from '../../../formats/raymond/file-scope.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { type Project, stateFolder } from '../../folder/project.ts';
import { isLoopback } from '../../system/loopback.ts';
import { originFile } from './open-scope.ts';

/** A download must end within the time that a transition may take. */
const DOWNLOAD_MS = 45_000;

/**
 * Fetches the archive at `https://…/name-<sha256>.zip`, unless it is already here.
 *
 * @returns Its path, followed by `/STATE` if the URL is.
 * @throws Fault
 */
export async function downloadScope(project: Project, address: string): Promise<string> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const [, folder, name, state = ''] = /^(.*\/)([^/]+\.zip)(?:\/([^/]*))?$/i.exec(url?.pathname ?? '') ?? [];
  if (!url || !name || !hashInName(name)) {
    throw new Fault(
      `${address} must name a zip archive with its SHA-256 in the file name, as in name-<64 hex digits>.zip.`,
    );
  }
  url.pathname = folder + name;
  const key = createHash('sha256').update(url.href).digest('hex').slice(0, 16);
  const archive = join(stateFolder(project, 'downloads', key), name);
  if (!existsSync(archive)) {
    const bytes = await download(url);
    checkHash(name, bytes);
    // A query may hold a token, and has no bearing on where the archive's siblings are.
    await writeFileAtomic(originFile(archive), url.origin + url.pathname);
    await writeFileAtomic(archive, bytes);
  }
  return join(archive, state);
}

async function download(url: URL): Promise<Buffer> {
  const shown = url.origin + url.pathname;
  const hasProxy = Object.keys(process.env).some((name) => /^https?_proxy$/i.test(name));
  const dispatcher = hasProxy && !isLoopback(url) ? new EnvHttpProxyAgent() : new Agent();
  try {
    const response = await fetch(url, { dispatcher, signal: AbortSignal.timeout(DOWNLOAD_MS) });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body) {
      size += chunk.length;
      if (size > LIMITS.zipBytes) throw oversized(shown);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    if (error instanceof Fault) throw error;
    throw new Fault(`${shown} cannot be downloaded: ${messageOf((error as Error).cause ?? error)}.`);
  } finally {
    await dispatcher.destroy();
  }
}
