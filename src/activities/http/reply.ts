import { isUtf8 } from 'node:buffer';
import { STATUS_CODES } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import type { StepResult } from '../../plan/step-outcome.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import { type Content, decode, decodeLoosely } from '../data/decode.ts';
import { parseContent } from '../data/parse-content.ts';
import type { Parsing } from '../data/readers.ts';
import { Intake } from '../intake.ts';
import { jsonOrNull } from '../value-text.ts';
import type { HttpInput } from './request.ts';

type RawReply = Dispatcher.ResponseData;

type Reading = { parsing?: Parsing; isWrite: boolean };

export type ReplyValue = { status: number; headers: ValueMap; text: string; json: Value };

const DECOMPRESSORS = new Map<unknown, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** Servers name these as the encoding of a body that is not compressed. */
const UNCOMPRESSED = /^(|identity|none|binary|utf-?8|aws-chunked)$/;
const NOT_TEXT = /^(image|audio|video|font)\/(?!svg)|^application\/(pdf|zip|gzip)$/;
const MAY_BE_TEXT = /^$|^text\/|[/+](json|xml)$/;

/** The reply came, but its body cannot be made sense of. */
export class UnreadableReplyError extends Error {}

/** The value of a reply as far as its headers. `set-cookie` is a list; any other repeated header is joined. */
export function replyHead({ statusCode, headers }: RawReply): ReplyValue {
  const entries = Object.entries(headers).map(([name, value = '']) => {
    const values = [value].flat();
    return [name, name === 'set-cookie' ? values : values.join(', ')];
  });
  return { status: statusCode, headers: Object.fromEntries(entries), text: '', json: null };
}

export async function* bodyOf({ body, headers }: RawReply): AsyncGenerator<Buffer> {
  const encodings = String(headers['content-encoding'] ?? '')
    .split(',')
    .map((name) => name.trim().toLowerCase())
    .filter((name) => !UNCOMPRESSED.test(name));
  try {
    yield* encodings.reduceRight(decompress, body as AsyncIterable<Buffer>);
  } catch (cause) {
    if (cause === body.errored) throw cause;
    throw new UnreadableReplyError(`it cannot be decompressed as ${encodings.join(', ')}: ${messageOf(cause)}.`, {
      cause,
    });
  }
}

async function* decompress(source: AsyncIterable<Buffer>, encoding: string): AsyncIterable<Buffer> {
  // A reply to HEAD, or a 204, names its encoding but has nothing to decompress.
  const chunks = source[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  const decompressing = DECOMPRESSORS.get(encoding)?.();
  if (!decompressing) throw new Error('pawl knows only gzip, deflate and br. Name no other in "accept-encoding"');
  decompressing.write(first.value);
  const decompressed: Readable = pipeline({ [Symbol.asyncIterator]: () => chunks }, decompressing, () => {});
  yield* decompressed;
}

async function contentOf(reply: RawReply, intake: Intake): Promise<Required<Content>> {
  const chunks: Buffer[] = [];
  for await (const chunk of intake.paced(bodyOf(reply), 'Download it with "saveTo".')) chunks.push(chunk);
  return { bytes: Buffer.concat(chunks), contentType: String(reply.headers['content-type'] ?? '') };
}

const withText = (reply: RawReply, text: string): ReplyValue => ({ ...replyHead(reply), text, json: jsonOrNull(text) });

/** For a reply that is only shown or searched, such as an error page. A byte that does not fit becomes U+FFFD. */
export const readReply = (reply: RawReply, signal: AbortSignal) =>
  Intake.during(signal, async (intake) => withText(reply, decodeLoosely(await contentOf(reply, intake))));

/** The result of a step that got the reply which it expects. @throws UnreadableReplyError */
export const resultOf = (reply: RawReply, reading: Reading, signal: AbortSignal): Promise<StepResult> =>
  Intake.during(signal, async (intake) => resultFrom(reply, await contentOf(reply, intake), reading, signal));

async function resultFrom(
  reply: RawReply,
  content: Required<Content>,
  { parsing, isWrite }: Reading,
  signal: AbortSignal,
): Promise<StepResult> {
  const head = replyHead(reply);
  const type = mediaType(content.contentType);
  // What comes with an expected redirect or 404 is not the document.
  if (head.status >= 300) return { value: withText(reply, decodeLoosely(content)) };
  // A write has acted, so only a reply that claims to be text may fail it.
  const isBinary = NOT_TEXT.test(type) || (isWrite && !MAY_BE_TEXT.test(type));
  try {
    if (parsing && head.status !== 204) {
      const { value, warnings } = await parseContent(content, parsing, signal);
      return { value: { ...head, ...value }, ...(warnings && { warnings }) };
    }
    if (!isBinary || isUtf8(content.bytes)) return { value: withText(reply, decode(content)) };
    return { value: head, warnings: [`The reply is ${type} and not text, so "text" is empty. Keep it with "saveTo".`] };
  } catch (cause) {
    signal.throwIfAborted();
    throw new UnreadableReplyError(messageOf(cause), { cause });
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
