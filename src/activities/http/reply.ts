import { STATUS_CODES } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { LIMITS, megabytes } from '../../protocol/limits.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import { jsonOrNull } from '../value-text.ts';
import type { HttpInput } from './request.ts';

type RawReply = Dispatcher.ResponseData;

export type ReplyValue = { status: number; headers: ValueMap; text: string; json: Value };

const DECOMPRESSORS = new Map<unknown, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** The value of a reply as far as its headers. `set-cookie` is a list; any other repeated header is joined. */
export function replyHead({ statusCode, headers }: RawReply): ReplyValue {
  const entries = Object.entries(headers).map(([name, value = '']) => {
    const values = [value].flat();
    return [name, name === 'set-cookie' ? values : values.join(', ')];
  });
  return { status: statusCode, headers: Object.fromEntries(entries), text: '', json: null };
}

export async function* bodyOf({ body, headers }: RawReply): AsyncGenerator<Buffer> {
  const decompressor = DECOMPRESSORS.get(headers['content-encoding']);
  if (!decompressor) return yield* body;
  // A reply to HEAD, or a 204, names its encoding but has nothing to decompress.
  const chunks = body[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  const decompressing = decompressor();
  decompressing.write(first.value);
  const decompressed: Readable = pipeline(chunks, decompressing, () => {});
  yield* decompressed;
}

export async function readReply(reply: RawReply): Promise<ReplyValue> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bodyOf(reply)) {
    size += chunk.length;
    if (size > LIMITS.valueBytes)
      throw new Error(`the reply is over ${megabytes(LIMITS.valueBytes)}. Download it with "saveTo".`);
    chunks.push(chunk);
  }
  const text = decodeBody(Buffer.concat(chunks), String(reply.headers['content-type']));
  return { ...replyHead(reply), text, json: jsonOrNull(text) };
}

export const decodeBody = (bytes: Buffer, contentType: string) => decoderFor(contentType).decode(bytes);

function decoderFor(contentType: string): TextDecoder {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType)?.[1]);
  } catch {
    return new TextDecoder();
  }
}

export function expectsStatus(expect: HttpInput['expect'], status: number): boolean {
  return expect?.status ? [expect.status].flat().includes(status) : status >= 200 && status < 300;
}

/** How the reply differs from what the step expects, in words that follow "answered". */
export function mismatchOf({ status, headers }: ReplyValue, expect: HttpInput['expect']): string | undefined {
  if (!expectsStatus(expect, status)) {
    const wanted = expect?.status ? `, not ${[expect.status].flat().join(' or ')}` : '';
    const moved = headers.location ? `. It points to ${headers.location}, which was not followed` : '';
    return `${status} ${STATUS_CODES[status] ?? ''}`.trim() + wanted + moved;
  }
  if (!expect?.contentType) return undefined;
  const actual = mediaType(String(headers['content-type'] ?? ''));
  const wanted = mediaType(expect.contentType).replace(/\/\*?$/, '');
  const fits = wanted === '*' || actual === wanted || actual.split(/[/+]/).includes(wanted);
  return fits ? undefined : `with ${actual || 'no content type'}, not ${expect.contentType}`;
}

const mediaType = (contentType: string) => contentType.replace(/;.*/, '').trim().toLowerCase();
