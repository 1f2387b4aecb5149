import { readFileSync } from 'node:fs';
import { decodeAnyText, decodeText } from '../../formats/source/decode-text.ts';

/** A file that a person saved for pawl. @throws Error if it is neither UTF-8 nor marked as UTF-16. */
export const readText = (file: string) => decodeText(readFileSync(file));

/** Any other file, as well as it can be read. */
export const readAnyText = (file: string) => decodeAnyText(readFileSync(file));
