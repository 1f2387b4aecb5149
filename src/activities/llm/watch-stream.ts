import { formatDuration } from '../../plan/duration.ts';

/** Asks for a reply in pieces, and gives it up at these limits. */
export interface StreamWatch {
  firstChunkTimeoutMs?: number;
  reasoningOnlyTimeoutMs?: number;
  reasoningOnlyMaxTokens?: number;
  onDelta?(delta: { text: string; thinking: string }): Promise<void>;
}

/** What one event of a stream adds to the reply. */
export interface Piece {
  text?: string;
  thinking?: string;
  calls?: boolean;
}

/** Puts one API's events together. */
export interface Gatherer<Event> {
  add(event: Event): Piece;
  /** The body that the reply would have had without streaming; undefined if the stream has not come to its end. */
  whole(): unknown;
}

const CHARS_A_TOKEN = 4;

export async function watchStream<Event>(
  open: (signal: AbortSignal) => Promise<AsyncIterable<Event>>,
  gatherer: Gatherer<Event>,
  watch: StreamWatch,
  outer: AbortSignal,
): Promise<unknown> {
  const limit = new AbortController();
  const signal = AbortSignal.any([outer, limit.signal]);
  const giveUp = (why: string) => limit.abort(new Error(why));
  const after = (ms: number | undefined, what: string) =>
    ms ? setTimeout(() => giveUp(`it ${what} for ${formatDuration(ms)}`), ms) : undefined;
  const silence = after(watch.firstChunkTimeoutMs, 'sent nothing');
  const musing = after(watch.reasoningOnlyTimeoutMs, 'only reasoned');

  let answers = false;
  let thought = 0;
  try {
    for await (const event of await open(signal)) {
      clearTimeout(silence);
      const { text = '', thinking = '', calls } = gatherer.add(event);
      answers ||= Boolean(text || calls);
      thought += thinking.length / CHARS_A_TOKEN;
      if (answers) clearTimeout(musing);
      else if (thought > (watch.reasoningOnlyMaxTokens ?? Infinity)) {
        giveUp(`it only reasoned for ${watch.reasoningOnlyMaxTokens} tokens`);
      }
      if (text || thinking) await watch.onDelta?.({ text, thinking });
    }
  } finally {
    clearTimeout(silence);
    clearTimeout(musing);
    // The package ends an aborted stream as if it were whole, or with an error of its own.
    signal.throwIfAborted();
  }
  const whole = gatherer.whole();
  if (!whole) throw new Error('its stream ended halfway');
  return whole;
}
