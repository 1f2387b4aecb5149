import { type Bookmark, hasLost, type Line, linesFrom } from '../../project/folder/line-parts.ts';

const FILES_KEPT = 20;

/** Gathers what it needs of a file's lines. */
export interface LineReader {
  take(line: Line): void;
  /** Lines are missing here, so what was under way may have ended in any way. */
  skip(): void;
}

interface Progress<Reader> {
  reader: Reader;
  place: Bookmark;
  /** The parts that the reader has lines of. */
  parts: Set<number>;
  reading: Promise<unknown>;
}

/**
 * Makes a function that yields a reader which has taken all of a file's whole lines. It keeps the readers of recent
 * files and reads only what was added, so a page of a long run costs no more than of a short.
 */
export function followingFiles<Reader extends LineReader>(create: () => Reader): (file: string) => Promise<Reader> {
  const recent = new Map<string, Progress<Reader>>();

  const afresh = () => ({ reader: create(), place: { part: 0, offset: 0 }, parts: new Set<number>() });

  async function catchUp(file: string, progress: Progress<Reader>): Promise<void> {
    if (hasLost(file, progress.parts, progress.place)) Object.assign(progress, afresh());
    const { reader, place, parts } = progress;
    for await (const lines of linesFrom(file, place)) {
      parts.add(place.part);
      if (lines === 'gap') reader.skip();
      else for (const line of lines) reader.take(line);
    }
  }

  return async (file) => {
    const progress = recent.get(file) ?? { ...afresh(), reading: Promise.resolve() };
    recent.delete(file);
    recent.set(file, progress);
    for (const oldest of [...recent.keys()].slice(0, -FILES_KEPT)) recent.delete(oldest);
    const next = () => catchUp(file, progress);
    progress.reading = progress.reading.then(next, next);
    await progress.reading;
    return progress.reader;
  };
}
