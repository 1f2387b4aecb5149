import { statSync } from 'node:fs';
import { decodeText } from '../../formats/source/decode-text.ts';
import { parseSource, type Source, unreadableSource } from '../../formats/source/parse-source.ts';
import { LIMITS, megabytes } from '../../protocol/limits.ts';
import { type Project, shownPath } from '../folder/project.ts';
import { readText } from '../system/read-text.ts';

/** Each run's start lists the whole catalog, so one large file must not be parsed anew every time. */
const CHARS_KEPT = 4 * LIMITS.definitionBytes;

const parsed = new Map<string, { text: string; source: Source }>();
let charsParsed = 0;

/**
 * Parses a JSON or YAML file. One that cannot be read gives a source that says so. The file is always read, but the
 * same text may give the same object, so never change a source.
 */
export function readSource(project: Project, path: string, maxBytes: number = LIMITS.definitionBytes): Source {
  const file = shownPath(project, path);
  try {
    return statSync(path).size <= maxBytes ? parseOnce(file, path) : tooLarge(file, maxBytes);
  } catch (error) {
    const isOfSystem = error instanceof Error && 'errno' in error;
    return unreadableSource(file, error, isOfSystem ? 'Check that it exists and that you may read it.' : undefined);
  }
}

/** What `readSource` would give if the file held these bytes. */
export function unsavedSource(project: Project, path: string, bytes: Uint8Array): Source {
  const file = shownPath(project, path);
  if (bytes.length > LIMITS.definitionBytes) return tooLarge(file, LIMITS.definitionBytes);
  try {
    return parseSource(file, decodeText(bytes));
  } catch (error) {
    return unreadableSource(file, error);
  }
}

function tooLarge(file: string, maxBytes: number): Source {
  const hint = 'Keep data in a file of its own, outside definitions/, and bring it in with a "read" step.';
  return unreadableSource(file, `It is larger than ${megabytes(maxBytes)}.`, hint);
}

function parseOnce(file: string, path: string): Source {
  const text = readText(path);
  const earlier = parsed.get(path);
  if (earlier?.text === text && earlier.source.file === file) return earlier.source;
  const source = parseSource(file, text);
  if (text.length > LIMITS.definitionBytes) return source;
  charsParsed += text.length;
  if (charsParsed > CHARS_KEPT) {
    parsed.clear();
    charsParsed = text.length;
  }
  parsed.set(path, { text, source });
  return source;
}
