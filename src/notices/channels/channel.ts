import type { Line } from '../../protocol/notices.ts';

export interface Message {
  /** The same for a copy that is sent again after a crash. It has only letters, digits, `-` and `_`. */
  id: string;
  title: string;
  body: string;
  buttons: { label: string; token: string }[];
}

/** What a person did. `id` is the service's name for that deed. */
export type Deed =
  | { kind: 'press'; id: string; token: string }
  /** `token` is that of a button on the message replied to. It finds a message whose sending was never noted. */
  | { kind: 'reply'; id: string; text: string; toMessage?: string; token?: string };

/** One way to reach a person. Every call rejects, with a cause in words, if the service cannot be used. */
export interface Channel {
  name: string;
  /** Where it leads, in words for its owner. They hold no secret, and so no topic. */
  destination: string;
  /** Changes when the channel is pointed at somebody else. It holds no secret. */
  key: string;
  /** Values that no notice may show. */
  secrets: string[];
  /** Whether the message would be shown whole. */
  fits(message: Pick<Message, 'title' | 'body'>): boolean;
  /** Yields the service's id for the message, if replies name it. */
  send(message: Message, line: Line | undefined, signal: AbortSignal): Promise<string | undefined>;
  /** Absent on a channel that only tells. */
  answers?: Answers;
}

export interface Answers {
  /** How long the service keeps what nobody has fetched. */
  keptMs: number;
  takesReplies: boolean;
  /** Why buttons would be unsafe or would not work, and what to do about it. */
  objection(signal: AbortSignal): Promise<string | undefined>;
  /**
   * Yields each deed since the line's cursor, in order, and `caught-up` whenever none is left. A deed counts as dealt
   * with once the next is asked for. It may end at any time.
   */
  listen(line: Line, signal: AbortSignal): AsyncIterable<(Deed & { cursor?: string }) | 'caught-up'>;
  /** Tells the person what came of a deed. */
  acknowledge(deed: Deed, outcome: string, signal: AbortSignal): Promise<void>;
  /** Takes the buttons off a message. */
  retire?(messageId: string, signal: AbortSignal): Promise<void>;
}

export const HOUR_MS = 3_600_000;
