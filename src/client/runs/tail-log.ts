import { createReadStream, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
// Every command loads this file, and the whole of zod takes long to load.
import * as z from 'zod/mini';
import { orUndefined } from '../../protocol/errors.ts';
import type { LogEntry } from '../../protocol/run.ts';

const POLL_MS = 50;
const NEWLINE = 0x0a;

/** Any `event` is accepted, since a newer worker may have written the log. */
const entrySchema = z.looseObject({
  time: z.string(),
  event: z.string(),
  step: z.optional(z.string()),
  text: z.string(),
});

/** The entries of a log file, and with `until` also those that are added before that settles. */
export async function* tailLog(file: string, until?: Promise<unknown>): AsyncGenerator<LogEntry> {
  const complete = new AbortController();
  const settle = () => complete.abort();
  if (until) until.then(settle, settle);
  else settle();

  let offset = 0;
  let unfinished = Buffer.alloc(0);
  for (;;) {
    const lastPass = complete.signal.aborted;
    for await (const chunk of existsSync(file) ? createReadStream(file, { start: offset }) : []) {
      offset += chunk.length;
      const bytes = Buffer.concat([unfinished, chunk]);
      const end = bytes.lastIndexOf(NEWLINE) + 1;
      unfinished = bytes.subarray(end);
      yield* bytes.toString('utf8', 0, end).split('\n').flatMap(parseEntry);
    }
    if (lastPass) return;
    await sleep(POLL_MS, undefined, { signal: complete.signal }).catch(() => {});
  }
}

/** Yields no entry for a line that a crash or a full disk has torn. */
function parseEntry(line: string): LogEntry[] {
  return line === '' ? [] : (orUndefined(() => [entrySchema.parse(JSON.parse(line)) as LogEntry]) ?? []);
}
