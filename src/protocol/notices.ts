import type { KeyRef } from './key-ref.ts';

/** What needs no answer. */
export interface News {
  title: string;
  text: string;
  /** What to do next. It is kept when a long text is cut. */
  advice?: string;
  /** The run that it is about, and that run's definition. Their secrets are masked in it. */
  runId?: string;
  workflow?: string;
}

/** What a notice tells of. A draft or a doubt is not copied here, but read where it is kept. */
export type Subject =
  /** With `channel`, it is for the channel with that key alone. */
  | ({ kind: 'plain'; channel?: string } & News)
  /** An inbox item, for as long as its text has this digest. A repair that a step has left has no run. */
  | { kind: 'item'; runId?: string; itemId: string; digest: string }
  /** An unknown effect, for as long as the attempt that `doubt` names is the one in question. */
  | { kind: 'effect'; workflow: string; ref: KeyRef; doubt: string };

export type Choice = 'approve' | 'reject' | 'done' | 'not-done';

/** The state of a notice's workflow, which is open until every channel has the news, or the subject is settled. */
export interface Notice {
  id: string;
  subject: Subject;
  /** In epoch milliseconds. */
  at: number;
  /** The draft as a reply has rewritten it, and the reply that did. */
  edit?: { text: string; by: string };
  /** The buttons that count. They are stored before any is sent. */
  tokens?: { byChoice: Partial<Record<Choice, string>>; at: number };
  /** When each channel got the notice as it now stands. */
  told: Record<string, number>;
  /** Every message that showed it. */
  messages: { channel: string; id: string }[];
}

/** Replaces a notice's state. Null closes it. */
export type NoticeChange = Notice | null;

/** Where the courier stands with one channel that takes answers. */
export interface Line {
  /** Names the place that answers go to, on a service that needs one. */
  secret: string;
  /** The last answer that was dealt with. */
  cursor?: string;
  /** No answer from before this time, in epoch milliseconds, has been missed. */
  heardAt: number;
}

/** The courier's lines, by channel. A change is merged over it. */
export type Lines = Record<string, Line>;
