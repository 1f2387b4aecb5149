import { readFileSync } from 'node:fs';
import { decodeAnyText, decodeText } from '../../formats/source/decode-text.ts';

/** Reads a file that a person saved for pawl. @throws Error unless it is UTF-8, or UTF-16 with a byte order mark. */
export const readText = (file: string) => decodeText(readFileSync(file));

/** Reads any other text file. A byte that does not fit the encoding becomes U+FFFD. */
export const readAnyText = (file: string) => decodeAnyText(readFileSync(file));
