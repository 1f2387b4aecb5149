import { isUtf8 } from 'node:buffer';
import { TextDecoder } from '@exodus/bytes/encoding.js';
import { getEncoding } from 'encoding-sniffer/sniffer';

/** The bytes of a file or a reply. */
export interface Content {
  bytes: Uint8Array;
  /** A reply's `content-type`, which is empty if it has none. Absent for a file. */
  contentType?: string;
}

const SNIFFED_BYTES = 1024;
const MARK_BYTES = 3;

/** Decodes by the encoding that the content declares, or else as UTF-8. A byte that does not fit becomes U+FFFD. */
export const decodeLoosely = (content: Content) => new TextDecoder(encodingOf(content)).decode(content.bytes);

/** @throws Error if a byte does not fit. */
export function decode(content: Content): string {
  const encoding = encodingOf(content);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(content.bytes);
  } catch (cause) {
    const text = decodeLoosely(content);
    const line = text.slice(0, text.indexOf('\ufffd')).split('\n').length;
    const remedy =
      content.contentType === undefined
        ? 'It may be in Windows-1252 or Latin-1. Save it as UTF-8, which a spreadsheet calls "CSV UTF-8".'
        : 'It is no text, or does not declare its encoding rightly. Download it with "saveTo".';
    throw new Error(`line ${line} is not ${encoding}. ${remedy}`, { cause });
  }
}

function encodingOf({ bytes, contentType }: Content): string {
  // A page that was saved as UTF-8 still names the encoding that it was served in.
  const ofFile = contentType === undefined && isUtf8(bytes) ? 'utf-8' : undefined;
  return getEncoding(bytes, {
    transportLayerEncodingLabel: /charset\s*=\s*["']?([\w.:-]+)/i.exec(contentType ?? '')?.[1] ?? ofFile,
    defaultEncoding: 'utf-8',
    maxBytes: declaringBytes(bytes, contentType ?? ''),
  });
}

/** How far a declaration may lie. JSON or a feed can quote a page's `<meta charset>`, which is not its own. */
function declaringBytes(bytes: Uint8Array, contentType: string): number {
  const start = String.fromCharCode(...bytes.subarray(0, SNIFFED_BYTES));
  if (/^\0?<\0?\?/.test(start) && !contentType.includes('html')) return start.indexOf('>') + 1;
  return /^\s*[[{]/.test(start) || !(contentType.includes('html') || /^\s*</.test(start)) ? MARK_BYTES : SNIFFED_BYTES;
}
