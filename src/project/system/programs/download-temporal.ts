import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { EnvHttpProxyAgent, fetch } from 'undici';

/** A blocked network often drops packets rather than refusing them. */
const CONNECT_TIMEOUT_MS = 5000;
const SILENCE_TIMEOUT_MS = 15_000;

/** Fetches the latest release for this machine from Temporal's download service at `base`, and saves it as `file`. */
export async function downloadTemporal(base: string, file: string): Promise<void> {
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  const url = `${base.replace(/\/$/, '')}/cli/archive/latest?platform=${process.platform}&arch=${arch}`;
  await mkdir(dirname(file), { recursive: true });
  const scratch = await mkdtemp(`${file}-`);
  try {
    const archive = join(scratch, 'temporal.tar.gz');
    await save(url, archive);
    const run = promisify(execFile);
    await run('tar', ['-xzf', archive, '-C', scratch, 'temporal']);
    await run(join(scratch, 'temporal'), ['--version']);
    await rename(join(scratch, 'temporal'), file);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function save(url: string, file: string): Promise<void> {
  const dispatcher = new EnvHttpProxyAgent({
    connect: { timeout: CONNECT_TIMEOUT_MS },
    headersTimeout: SILENCE_TIMEOUT_MS,
    bodyTimeout: SILENCE_TIMEOUT_MS,
  });
  const output = await open(file, 'w');
  try {
    const response = await fetch(url, { dispatcher });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    for await (const chunk of response.body) await output.appendFile(chunk);
  } catch (error) {
    // fetch says only "fetch failed", and keeps the reason in the cause.
    throw error instanceof TypeError && error.cause ? error.cause : error;
  } finally {
    await Promise.all([output.close(), dispatcher.destroy()]);
  }
}
