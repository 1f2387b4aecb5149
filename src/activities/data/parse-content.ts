import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { packageRoot } from '../../project/folder/build.ts';
import { untilAborted } from '../../project/system/poll.ts';
import type { Content } from './decode.ts';
import { isZip, type Parsed, type Parsing, runReader } from './readers.ts';

/** More than this could keep the worker from its heartbeats, and so cut off the steps of other runs. */
const MOST_IN_PLACE = { bytes: 100_000, tableBytes: 1_000_000, tableCells: 200_000 };
const ANY_DELIMITER = /[\t;,|]/;
const THREAD_HEAP_MB = 3072;
/** Each thread has a heap of its own, and more threads than cores would finish no sooner. */
const threads = pLimit(Math.min(availableParallelism(), 4));
/** By its place in the package, as the worker runs from a bundle. */
const THREAD_FILE = join(packageRoot, 'dist/activities/data/reader-thread.js');

/** What `parse` makes of a file or a reply. @throws Error with the cause, as the end of a sentence. */
export async function parseContent(content: Content, parsing: Parsing, signal: AbortSignal): Promise<Parsed> {
  if (isQuickToParse(content, parsing)) return runReader(content, parsing);
  return untilAborted(
    threads(() => parseInThread(content, parsing, signal)),
    signal,
  );
}

/** A thread takes longer to start than most spreadsheets take to parse, and a poll would pay for that every time. */
export function isQuickToParse(content: Content, { parse }: Parsing): boolean {
  // A small workbook may unpack to any size.
  if (isZip(content)) return false;
  const { length } = content.bytes;
  if (parse !== 'table') return length <= MOST_IN_PLACE.bytes;
  return length <= MOST_IN_PLACE.tableBytes && estimateCells(content) <= MOST_IN_PLACE.tableCells;
}

/** Every row gets a cell for each name in the header, however few it has itself. */
function estimateCells({ bytes }: Content): number {
  const lines = Buffer.from(bytes)
    .toString('latin1')
    .split(/\r\n?|\n/);
  const delimiter = /^\W*sep=(.)/.exec(lines[0] ?? '')?.[1] ?? ANY_DELIMITER;
  const widest = lines.reduce((most, line) => Math.max(most, line.split(delimiter).length), 0);
  return lines.length * widest;
}

async function parseInThread(content: Content, parsing: Parsing, signal: AbortSignal): Promise<Parsed> {
  signal.throwIfAborted();
  const thread = new Worker(THREAD_FILE, {
    workerData: [content, parsing],
    resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB },
  });
  try {
    const [json] = await once(thread, 'message', { signal });
    return JSON.parse(json);
  } catch (error) {
    signal.throwIfAborted();
    if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new Error('it is too large to parse. Split it, or give its path to a script.', { cause: error });
  } finally {
    void thread.terminate();
  }
}
