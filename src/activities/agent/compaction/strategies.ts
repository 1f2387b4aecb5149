import { DELEGATE_TOOL } from '../../../plan/agent-turn.ts';
import type { Message } from '../../../protocol/agent-plugins.ts';
import { clip } from '../../../protocol/clip.ts';
import { shorten } from '../shorten.ts';

/* Ways to shorten a conversation. Each keeps the task and sub-agents' reports, and every call beside its result. */

type Messages = readonly Message[];
/** Yields the file that will hold the text. */
type FileFor = ((text: string) => string) | undefined;

const CHARS_A_TOKEN = 4;
const TOKENS_A_MESSAGE = 4;
const SNIPPETS = 20;
const SNIPPET_CHARS = 200;
const URLS_KEPT = 5;
const LEFT_OUT = '[This result was left out to save room.';

export function estimateTokens(messages: Messages): number {
  const chars = messages.reduce((sum, message) => sum + wordsOf(message).length, 0);
  return Math.ceil(chars / CHARS_A_TOKEN) + messages.length * TOKENS_A_MESSAGE;
}

function wordsOf(message: Message): string {
  if (message.role !== 'assistant' || !message.calls) return message.content;
  return [message.content, ...message.calls.map((call) => `${call.name}(${call.arguments})`)].join(' ');
}

export const lineOf = (message: Message) =>
  `${message.role === 'tool' ? message.name : message.role}: ${wordsOf(message)}`;

const isReport = (message: Message) => message.role === 'tool' && message.name === DELEGATE_TOOL;
const isPlainResult = (message: Message) => message.role === 'tool' && !isReport(message);
const whereIs = (text: string, fileFor: FileFor) => (fileFor ? ` All of it is in ${fileFor(text)}` : '');

/** The results of the latest turn stay in any case, as the model has yet to see them. */
export function keepLast(messages: Messages, keep: number, fileFor?: FileFor): Messages {
  if (keep < 0) return messages;
  const results = messages.filter(isPlainResult);
  const unseen = messages.findLastIndex(({ role }) => role === 'assistant');
  const old = new Set(results.slice(0, Math.max(0, results.length - keep)));
  return messages.map((message, index) => {
    if (!old.has(message) || index > unseen || message.content.startsWith(LEFT_OUT)) return message;
    return ifShorter(message, `${LEFT_OUT}${whereIs(message.content, fileFor)}]`);
  });
}

/** Leaves the head and the tail of each result, and the first URLs between them. */
export function cutResults(messages: Messages, chars: number, fileFor?: FileFor): Messages {
  return messages.map((message) => {
    if (!isPlainResult(message) || message.content.startsWith(LEFT_OUT)) return message;
    const note = (cut: string) => {
      const urls = [...new Set(cut.match(/https?:\/\/[^\s"'<>)\]]{1,200}/g))].slice(0, URLS_KEPT);
      return `Cut to save room.${whereIs(message.content, fileFor)}${urls.map((url) => ` ${url}`).join('')}`;
    };
    return ifShorter(message, shorten(message.content, chars, note));
  });
}

const ifShorter = (message: Message, content: string) =>
  content.length < message.content.length ? { ...message, content } : message;

export interface Parts {
  kept: Message[];
  /** The older messages, which a summary may replace. */
  middle: Message[];
  recent: Message[];
}

/** Of a conversation that went through several steps, the first task and the present one are kept. */
export function partsOf(messages: Messages, keepRecent: number): Parts {
  let cut = Math.max(0, messages.length - keepRecent);
  while (messages[cut]?.role === 'tool') cut--;
  const tasks = messages.filter((message) => message.role === 'user' && message.keep === 'task');
  const parts: Parts = { kept: [], middle: [], recent: messages.slice(cut) };
  for (const message of messages.slice(0, cut)) {
    if (isReport(message)) {
      parts.kept.push({ role: 'user', content: `A sub-agent reported:\n${message.content}`, keep: 'report' });
    } else {
      const stays =
        message === tasks[0] || message === tasks.at(-1) || (message.role === 'user' && message.keep === 'report');
      (stays ? parts.kept : parts.middle).push(message);
    }
  }
  return parts;
}

export function withDigest({ kept, recent }: Parts, digest: string): Messages {
  return [...kept, { role: 'user', content: `[Earlier messages were condensed to this.]\n${digest}` }, ...recent];
}

export function snippetsOf({ middle }: Parts): string {
  return middle
    .slice(-SNIPPETS)
    .map((message) => clip(lineOf(message), SNIPPET_CHARS))
    .join('\n');
}
