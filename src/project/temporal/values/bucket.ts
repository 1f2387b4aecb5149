import { basename } from 'node:path/posix';
import type { StorageDriver } from '@temporalio/common';
import { messageOf, PawlError } from '../../../protocol/errors.ts';
import { lostValue, type Shelf, VALUE_NAME } from './shelf.ts';

export interface Bucket {
  /** Temporal's own S3 driver, for the values that histories refer to. */
  driver: Pick<StorageDriver, 'store' | 'retrieve'>;
  shelf: Shelf;
}

const PACKAGES =
  '@aws-sdk/client-s3 @temporalio/external-storage-s3@1.22.0 @temporalio/external-storage-s3-aws-sdk@1.22.0';
/** The prefix of the values that pawl stores itself. Temporal's driver uses `v0/`. */
const OWN = 'pawl/';

/** @throws PawlError if the packages for S3, which are optional, are not installed. */
export async function openBucket(bucket: string, env: Record<string, string>): Promise<Bucket> {
  const [s3, { S3StorageDriver }, { AwsSdkS3StorageDriverClient }] = await Promise.all([
    import('@aws-sdk/client-s3'),
    import('@temporalio/external-storage-s3'),
    import('@temporalio/external-storage-s3-aws-sdk'),
  ]).catch((cause: unknown) => {
    const advice = `Install them beside pawl: npm install ${PACKAGES}`;
    throw new PawlError('environment', `PAWL_VALUES_BUCKET needs three more packages. ${advice}`, { cause });
  });
  const aws = new s3.S3Client(clientOptions(env));
  const objects = new AwsSdkS3StorageDriverClient(aws);
  // The cast is needed because the driver's package brings an older copy of the SDK's types.
  const driver = new S3StorageDriver({ client: objects, bucket }) as Bucket['driver'];
  const place = `s3://${bucket}`;

  function explain(error: unknown): never {
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    const message = `Cannot use a large value in ${place}: ${messageOf(cause) || String(cause)}`;
    if (/NoSuchKey|integrity check failed/.test(String(cause))) throw lostValue(message, error);
    const hint = 'Check PAWL_VALUES_BUCKET and the AWS_* settings.';
    throw new PawlError('environment', `${message}. ${hint}`, { cause: error });
  }
  const read = (key: string) => objects.getObject(bucket, key).then((bytes) => Buffer.from(bytes), explain);
  async function* under(Prefix: string) {
    for await (const page of s3.paginateListObjectsV2({ client: aws }, { Bucket: bucket, Prefix })) {
      for (const { Key = '', LastModified } of page.Contents ?? []) yield { Key, storedAt: Number(LastModified) };
    }
  }

  return {
    driver: {
      store: (context, payloads) => driver.store(context, payloads).catch(explain),
      retrieve: (context, claims) => driver.retrieve(context, claims).catch(explain),
    },
    shelf: {
      place,
      put: (name, bytes) => objects.putObject(bucket, OWN + name, bytes).catch(explain),
      get: (name) => read(OWN + name),
      async *list(namespaces) {
        for (const prefix of [OWN, ...namespaces.map((namespace) => `v0/ns/${encodeURIComponent(namespace)}/`)]) {
          for await (const { Key, storedAt } of under(prefix)) {
            const remove = async () => {
              const { LastModified } = await aws.send(new s3.HeadObjectCommand({ Bucket: bucket, Key }));
              if (Number(LastModified) <= storedAt) await aws.send(new s3.DeleteObjectCommand({ Bucket: bucket, Key }));
            };
            if (VALUE_NAME.test(basename(Key))) yield { name: basename(Key), storedAt, read: () => read(Key), remove };
          }
        }
      },
      async enrol(namespaceId) {
        await objects.putObject(bucket, `${OWN}users/${namespaceId}`, Buffer.alloc(0)).catch(explain);
        const users = [];
        for await (const { Key } of under(`${OWN}users/`)) users.push(basename(Key));
        return users;
      },
    },
  };
}

/** The AWS SDK does not read the project's `.env`. What is left out here, it finds in its usual ways. */
function clientOptions(env: Record<string, string>) {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL;
  return {
    ...(env.AWS_REGION && { region: env.AWS_REGION }),
    ...(endpoint && { endpoint, forcePathStyle: true }),
    ...(accessKeyId &&
      secretAccessKey && { credentials: { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN } }),
  };
}
