import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { type UnzipFileInfo, unzipSync } from 'fflate';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS, megabytes } from '../../protocol/limits.ts';
import { decodeText } from '../source/decode-text.ts';
import { quote } from '../wording.ts';
import { Fault, reading } from './fault.ts';
import { parseYamlMap, splitFrontmatter } from './frontmatter.ts';
import { MANIFEST_FILE } from './manifest.ts';
import { isPrompt, isStateFile, type Scope } from './scope.ts';

/** The scope of a folder or an archive, which holds the files `names`. */
export function fileScope(
  where: Pick<Scope, 'kind' | 'location' | 'url'>,
  names: string[],
  readFile: (name: string) => string,
): Scope {
  return {
    ...where,
    states: names.filter(isStateFile).sort(),
    read(state) {
      const text = readFile(state).replaceAll('\r\n', '\n');
      return isPrompt(state) ? splitFrontmatter(state, text) : { text, frontmatter: {} };
    },
    manifest() {
      if (!names.includes(MANIFEST_FILE)) return undefined;
      const keys = parseYamlMap(`${where.location}/${MANIFEST_FILE}`, readFile(MANIFEST_FILE));
      return 'states' in keys ? undefined : keys;
    },
    placeOf: (state) => ({ file: `${where.location}/${state}`, line: 1 }),
    strayKeys: [],
  };
}

export const oversized = (zip: string) =>
  new Fault(
    `${zip} is too large: an archive may hold ${LIMITS.zipFiles} files and ${megabytes(LIMITS.zipBytes)}, packed or unpacked.`,
  );

/** The SHA-256 that an archive's file name promises, if any. @throws Fault */
export function hashInName(name: string): string | undefined {
  const [hash, another] = name.match(/[0-9a-f]{64,}/gi) ?? [];
  if (another === undefined && (hash === undefined || hash.length === 64)) return hash?.toLowerCase();
  throw new Fault(`The name ${quote(name)} is ambiguous: it may hold one SHA-256, of exactly 64 hex digits.`);
}

/** @throws Fault */
export function checkHash(name: string, bytes: Uint8Array): void {
  const promised = hashInName(name);
  const actual = promised && createHash('sha256').update(bytes).digest('hex');
  if (actual === promised) return;
  throw new Fault(`${name} does not match the hash in its name: its SHA-256 is ${actual}. Get the archive again.`);
}

/** The scope of a zip archive, which is unpacked only in memory. @throws Fault */
export function zipScope(location: string, bytes: Uint8Array, url?: string): Scope {
  checkHash(basename(location), bytes);
  const entries = Object.entries(unpack(location, bytes));
  if (entries.length === 0) throw new Fault(`${location} is empty.`);
  const folders = new Set(entries.map(([path]) => path.slice(0, path.lastIndexOf('/') + 1)));
  const [folder = ''] = folders;
  if (folders.size > 1 || folder.split('/').length > 2) {
    throw new Fault(`The files of ${location} must all lie at its root, or all directly in one folder.`);
  }
  const files = new Map(entries.map(([path, content]) => [path.slice(folder.length), content]));
  return fileScope({ kind: 'zip', location, url }, [...files.keys()], (name) => {
    const content = files.get(name);
    if (!content) throw new Fault(`${location} has no file ${name}.`);
    return reading(name, () => decodeText(content));
  });
}

function unpack(location: string, bytes: Uint8Array): Record<string, Uint8Array> {
  let [count, total] = [0, 0];
  // fflate calls this ahead of each file, and then inflates the file to no more than its stated size.
  const filter = ({ name, size, originalSize }: UnzipFileInfo) => {
    if (/^([/\\]|[a-z]:)/i.test(name) || name.split(/[/\\]/).includes('..')) {
      throw new Fault(`${location} holds ${quote(name)}, a path that escapes the archive's folder.`);
    }
    total += Math.max(size, originalSize);
    if (++count > LIMITS.zipFiles || total > LIMITS.zipBytes) throw oversized(location);
    return !name.endsWith('/');
  };
  try {
    return unzipSync(bytes, { filter });
  } catch (error) {
    throw error instanceof Fault
      ? error
      : new Fault(`${location} cannot be read as a zip archive: ${messageOf(error)}.`);
  }
}
