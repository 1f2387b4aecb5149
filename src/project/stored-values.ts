import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import {
  type DataConverter,
  ExternalStorage,
  type Payload,
  type StorageDriver,
  StorageDriverClaim,
} from '@temporalio/common';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, PawlError } from '../protocol/errors.ts';
import type { Value } from '../protocol/value.ts';
import { withDotEnv } from './dot-env.ts';
import type { Project } from './project.ts';

/** Well under the server's limits, as one workflow task may carry many values of this size. */
export const INLINE_LIMIT_BYTES = 16 * 1024;

/** Keeps large values in files, so that only references to them enter a run's history. */
export function dataConverter(project: Project): DataConverter {
  const folder = valuesFolder(project);
  const driver: StorageDriver = {
    name: 'pawl-files',
    type: 'pawl.files',
    store: ({ limiter }, payloads) =>
      Promise.all(payloads.map((payload) => limiter.permit(payload, () => store(folder, payload)))),
    retrieve: ({ limiter }, claims) =>
      Promise.all(claims.map((claim) => limiter.permit(claim, () => retrieve(folder, claim)))),
  };
  return {
    externalStorage: new ExternalStorage({ drivers: [driver], payloadSizeThreshold: INLINE_LIMIT_BYTES }),
  };
}

/** For a value that a workflow only passes on, and so need never load. Yields the name for `loadValue`. */
export async function storeValue(project: Project, value: Value): Promise<string> {
  const { claimData } = await store(valuesFolder(project), { data: Buffer.from(JSON.stringify(value)) });
  return claimData.sha256 ?? '';
}

export async function loadValue(project: Project, sha256: string): Promise<Value> {
  const { data } = await retrieve(valuesFolder(project), new StorageDriverClaim({ sha256 }));
  return JSON.parse(new TextDecoder().decode(data ?? undefined));
}

export function valuesFolder(project: Project): string {
  const setting = withDotEnv(project, process.env).PAWL_VALUES_DIR;
  return setting ? resolve(project.root, setting) : join(project.stateDir, 'values');
}

async function store(folder: string, payload: Payload): Promise<StorageDriverClaim> {
  const bytes = encode(payload);
  const sha256 = digest(bytes);
  const file = join(folder, sha256);
  try {
    if (!existsSync(file)) await writeDurably(file, bytes);
  } catch (cause) {
    throw new PawlError('environment', `Cannot store a large value in ${folder}: ${messageOf(cause)}`, { cause });
  }
  return new StorageDriverClaim({ sha256 });
}

async function retrieve(folder: string, { claimData: { sha256 = '' } }: StorageDriverClaim): Promise<Payload> {
  if (!/^[0-9a-f]{64}$/.test(sha256)) throw new PawlError('environment', `"${sha256}" does not name a stored value.`);
  const file = join(folder, sha256);
  const bytes = await readFile(file).catch((cause: unknown) => {
    const hint = 'Workers and clients on several machines need one shared folder: set PAWL_VALUES_DIR.';
    throw new PawlError('environment', `Cannot read a stored value: ${messageOf(cause)}. ${hint}`, { cause });
  });
  if (digest(bytes) !== sha256) {
    throw new PawlError('environment', `The stored value ${file} is damaged. Restore it from a backup.`);
  }
  return decode(bytes);
}

const digest = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

/** A line of JSON with the metadata, then the data as it is. */
function encode({ metadata, data }: Payload): Buffer {
  const entries = Object.entries(metadata ?? {}).map(([name, value]) => [name, Buffer.from(value).toString('latin1')]);
  return Buffer.concat([Buffer.from(`${JSON.stringify(Object.fromEntries(entries))}\n`), data ?? Buffer.alloc(0)]);
}

function decode(bytes: Buffer): Payload {
  const end = bytes.indexOf('\n');
  const header: Record<string, string> = JSON.parse(bytes.toString('utf8', 0, end));
  const entries = Object.entries(header).map(([name, value]) => [name, Buffer.from(value, 'latin1')]);
  return { metadata: Object.fromEntries(entries), data: bytes.subarray(end + 1) };
}

/** History will refer to the file, so both its bytes and its name must survive a power cut. */
async function writeDurably(file: string, bytes: Buffer): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, bytes);
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
}
