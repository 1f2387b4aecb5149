import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  type DataConverter,
  ExternalStorage,
  type Payload,
  type StorageDriver,
  StorageDriverClaim,
} from '@temporalio/common';
import { PawlError } from '../../protocol/errors.ts';
import type { Value } from '../../protocol/value.ts';
import { operatorSettings } from '../folder/dot-env.ts';
import type { Project } from '../folder/project.ts';
import { type Bucket, openBucket } from './values/bucket.ts';
import { folderShelf } from './values/folder-shelf.ts';
import { lostValue, type Shelf, VALUE_NAME } from './values/shelf.ts';

/** Larger values are stored apart. This is well under the server's limits, as one workflow task may carry many. */
export const INLINE_LIMIT_BYTES = 16 * 1024;

const buckets = new Map<string, Promise<Bucket>>();

/** Keeps large values in files or in S3, so that only references to them enter a run's history. */
export function dataConverter(project: Project): DataConverter {
  const folder = folderShelf(valuesFolder(project));
  const files: StorageDriver = {
    name: 'pawl-files',
    type: 'pawl.files',
    store: ({ limiter }, payloads) =>
      Promise.all(
        payloads.map((payload) =>
          limiter.permit(payload, async () => new StorageDriverClaim({ sha256: await store(folder, payload) })),
        ),
      ),
    retrieve: ({ limiter }, claims) =>
      Promise.all(claims.map((claim) => limiter.permit(claim, () => retrieve(folder, claim.claimData.sha256 ?? '')))),
  };
  const s3: StorageDriver = {
    name: 'aws.s3driver',
    type: 'aws.s3driver',
    store: async (context, payloads) => (await bucketOf(project)).driver.store(context, payloads),
    retrieve: async (context, claims) => (await bucketOf(project)).driver.retrieve(context, claims),
  };
  const chosen = bucketName(project) ? s3 : files;
  return {
    externalStorage: new ExternalStorage({
      drivers: [files, s3],
      driverSelector: () => chosen,
      payloadSizeThreshold: INLINE_LIMIT_BYTES,
    }),
  };
}

/**
 * Stores a value that a workflow only passes on, and yields its name for `loadValue`. The value is kept for as long as
 * a history, or another value that is kept, holds that name.
 */
export async function storeValue(project: Project, value: Value): Promise<string> {
  return store(await shelfOf(project), { data: Buffer.from(JSON.stringify(value)) });
}

export async function loadValue(project: Project, sha256: string): Promise<Value> {
  const folder = valuesFolder(project);
  // What was stored before the project had a bucket stays where it is.
  const shelf = existsSync(join(folder, sha256)) ? folderShelf(folder) : await shelfOf(project);
  const { data } = await retrieve(shelf, sha256);
  return JSON.parse(new TextDecoder().decode(data ?? undefined));
}

/** Where new values go. */
export async function shelfOf(project: Project): Promise<Shelf> {
  return bucketName(project) ? (await bucketOf(project)).shelf : folderShelf(valuesFolder(project));
}

/** Names the folder or bucket that new values go to, without opening it. */
export function valuesPlace(project: Project): string {
  const bucket = bucketName(project);
  return bucket ? `s3://${bucket}` : valuesFolder(project);
}

const bucketName = (project: Project) => operatorSettings(project).PAWL_VALUES_BUCKET;

function valuesFolder(project: Project): string {
  const setting = operatorSettings(project).PAWL_VALUES_DIR;
  return setting ? resolve(project.root, setting) : join(project.stateDir, 'values');
}

function bucketOf(project: Project): Promise<Bucket> {
  const name = bucketName(project);
  if (!name) throw new PawlError('environment', 'A large value lies in S3. Set PAWL_VALUES_BUCKET, as its worker has.');
  const id = JSON.stringify([project.root, name]);
  const bucket = buckets.get(id) ?? openBucket(name, operatorSettings(project));
  buckets.set(id, bucket);
  return bucket;
}

async function store(shelf: Shelf, payload: Payload): Promise<string> {
  const bytes = encode(payload);
  const sha256 = digest(bytes);
  await shelf.put(sha256, bytes);
  return sha256;
}

async function retrieve(shelf: Shelf, sha256: string): Promise<Payload> {
  if (!VALUE_NAME.test(sha256)) throw new PawlError('environment', `"${sha256}" does not name a stored value.`);
  const bytes = await shelf.get(sha256);
  if (digest(bytes) === sha256) return decode(bytes);
  throw lostValue(`The stored value ${shelf.place}/${sha256} is damaged. Restore it from a backup.`);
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
