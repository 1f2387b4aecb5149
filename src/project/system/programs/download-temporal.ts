import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { EnvHttpProxyAgent, fetch } from 'undici';
import type { TemporalRelease } from './temporal-release.ts';

/** A blocked network often drops packets rather than refusing them. */
const CONNECT_TIMEOUT_MS = 5000;
const SILENCE_TIMEOUT_MS = 15_000;

/** Fetches a release for this machine from Temporal's download service at `base`, and saves it as `file`. */
export async function downloadTemporal(
  base: string,
  file: string,
  { version, sha256 }: TemporalRelease,
): Promise<void> {
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  const expected = sha256[`${process.platform}_${arch}`];
  if (!expected) throw new Error(`pawl knows no release for ${process.platform} on ${arch}`);
  const url = `${base.replace(/\/$/, '')}/cli/archive/v${version}?platform=${process.platform}&arch=${arch}`;
  await mkdir(dirname(file), { recursive: true });
  const scratch = await mkdtemp(`${file}-`);
  try {
    const archive = join(scratch, 'temporal.tar.gz');
    const found = await save(url, archive);
    if (found !== expected) throw new Error(`it sent something other than release ${version} (SHA-256 ${found})`);
    const run = promisify(execFile);
    await run('tar', ['-xzf', archive, '-C', scratch, 'temporal']);
    await run(join(scratch, 'temporal'), ['--version']);
    await rename(join(scratch, 'temporal'), file);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Yields the SHA-256 of what it saved. */
async function save(url: string, file: string): Promise<string> {
  const dispatcher = new EnvHttpProxyAgent({
    connect: { timeout: CONNECT_TIMEOUT_MS },
    headersTimeout: SILENCE_TIMEOUT_MS,
    bodyTimeout: SILENCE_TIMEOUT_MS,
  });
  const output = await open(file, 'w');
  try {
    const response = await fetch(url, { dispatcher });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const hash = createHash('sha256');
    for await (const chunk of response.body) {
      hash.update(chunk);
      await output.appendFile(chunk);
    }
    return hash.digest('hex');
  } catch (error) {
    // fetch says only "fetch failed", and keeps the reason in the cause.
    throw error instanceof TypeError && error.cause ? error.cause : error;
  } finally {
    await Promise.all([output.close(), dispatcher.destroy()]);
  }
}
