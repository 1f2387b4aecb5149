import { setTimeout as sleep } from 'node:timers/promises';
// Every command loads this file, and the whole of zod takes long to load.
import * as z from 'zod/mini';
import { linesFrom } from '../../project/folder/line-parts.ts';
import { orUndefined } from '../../protocol/errors.ts';
import type { LogEntry } from '../../protocol/run.ts';

const POLL_MS = 50;
const GAP = 'The log grew too long, and its middle is left out here.';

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

  const place = { part: 0, offset: 0 };
  let time = new Date().toISOString();
  for (;;) {
    const lastPass = complete.signal.aborted;
    for await (const lines of linesFrom(file, place)) {
      const entries: LogEntry[] =
        lines === 'gap' ? [{ time, event: 'note', text: GAP }] : lines.flatMap(({ text }) => parseEntry(text));
      time = entries.at(-1)?.time ?? time;
      yield* entries;
    }
    if (lastPass) return;
    await sleep(POLL_MS, undefined, { signal: complete.signal }).catch(() => {});
  }
}

/** Yields no entry for a line that a crash or a full disk has torn. */
function parseEntry(line: string): LogEntry[] {
  return orUndefined(() => [entrySchema.parse(JSON.parse(line)) as LogEntry]) ?? [];
}
