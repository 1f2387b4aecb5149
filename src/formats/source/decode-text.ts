/** Decodes UTF-8, or UTF-16 that has a byte order mark. A byte that does not fit becomes U+FFFD. */
export function decodeAnyText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** Like `decodeAnyText`, for a file of which every character counts. @throws Error with the cause and the remedy. */
export function decodeText(bytes: Uint8Array): string {
  const text = decodeAnyText(bytes);
  if (text.includes('\0'))
    throw new Error('It holds zero bytes, as UTF-16 without a byte order mark does. Save it as UTF-8.');
  try {
    return text.includes('\ufffd') ? new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes) : text;
  } catch (cause) {
    const line = text.slice(0, text.indexOf('\ufffd')).split('\n').length;
    throw new Error(`Line ${line} is not UTF-8, and may be Latin-1 or Windows-1252. Save it as UTF-8.`, { cause });
  }
}

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** The text in the encoding of a file's former bytes, with a byte order mark if those had one. */
export function encodeLike(bytes: Uint8Array, text: string): Buffer {
  const encoding = encodingOf(bytes);
  if (encoding === 'utf-8') return Buffer.from(bytes[0] === 0xef && bytes[1] === 0xbb ? `\ufeff${text}` : text);
  const littleEndian = Buffer.from(`\ufeff${text}`, 'utf16le');
  return encoding === 'utf-16le' ? littleEndian : littleEndian.swap16();
}
