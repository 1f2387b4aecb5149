import { withBareEnvMarks } from '../plan/env-refs.ts';
import type { Mask } from '../project/folder/mask.ts';
import { clip } from '../protocol/clip.ts';
import { INBOX_KINDS, takesAnswer } from '../protocol/inbox-kinds.ts';
import { displayKey, resolveCommand } from '../protocol/key-ref.ts';
import type { Choice } from '../protocol/notices.ts';
import type { InboxItem } from '../protocol/run.ts';
import { schemaInWords } from '../protocol/schema-words.ts';
import { wantsText } from '../protocol/typed-values.ts';
import type { Matter } from './subjects.ts';

export const LABELS: Record<Choice, string> = {
  approve: 'Approve',
  reject: 'Reject',
  done: 'It happened',
  'not-done': 'It did not',
};

/** What one channel can do with a notice. */
export interface Medium {
  fits(message: { title: string; body: string }): boolean;
  hasButtons: boolean;
  takesReplies: boolean;
  /** A line to close with. */
  remark?: string;
}

export interface Worded {
  title: string;
  body: string;
  choices: Choice[];
}

const TITLE_CHARS = 120;
/** The most of what stands beside the text, from roomy to tight. The text itself is cut only after all of these. */
const ASIDE_CHARS = [20_000, 1500, 300];

/**
 * Control characters but line ends and tabs, the marks that reorder text, and halves of a character. Tag characters
 * spell text that no screen shows, so they pass only in the few flags that are made of them.
 */
const UNSEEN =
  /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]|\p{Cs}|(?<!\u{1f3f4}[\u{e0000}-\u{e007e}]{0,5})[\u{e0000}-\u{e007f}]/gu;

interface Parts {
  title: string;
  /** Cautions, which come first. */
  asides: string[];
  /** What the text answers. */
  about?: string;
  text: string;
  advice: string[];
}

export function choicesFor(matter: Matter): Choice[] {
  if (matter.kind === 'effect') return ['done', 'not-done'];
  return matter.kind === 'item'
    ? (['approve', 'reject'] as const).filter((each) => takesAnswer(matter.item, each))
    : [];
}

const readable = (text: string) => withBareEnvMarks(text).replaceAll('\r\n', '\n');
const safeText = (text: string, mask: Mask) => readable(mask(text)).replace(UNSEEN, '\ufffd');

/** Tells a person which of several notices their answer has settled. */
export const gistOf = ({ title, text }: InboxItem, edit: string | undefined, mask: Mask) =>
  clip(safeText([title, edit ?? text].filter(Boolean).join(': '), mask), TITLE_CHARS);

/** Words a notice for one channel. Nobody can approve a text that they are not shown exactly, so that has no button. */
export function word(matter: Matter, edit: string | undefined, medium: Medium, mask: Mask): Worded {
  const parts = partsOf(matter, edit, medium);
  const safe = (text: string) => safeText(text, mask);
  const title = clip(safe(parts.title), TITLE_CHARS);
  const [text, asides, advice] = [safe(parts.text), parts.asides.map(safe), parts.advice.map(safe)];
  // That is often a stranger's text, and must not pass for the draft.
  if (parts.about) asides.push(safe(parts.about).replace(/^/gm, '> '));
  const choices = medium.hasButtons ? choicesFor(matter) : [];
  const layOut = (shown: string, asideChars: number, warning?: string): Worded => {
    const closing = [choices.includes('approve') && warning, ...advice, medium.remark].filter(Boolean).join('\n');
    const blocks = [...asides.map((aside) => cut(aside, asideChars)), shown, closing && `— ${closing}`];
    const body = blocks.filter(Boolean).join('\n\n');
    return { title, body, choices: choices.filter((choice) => !warning || choice !== 'approve') };
  };

  const hidden =
    text === readable(parts.text)
      ? undefined
      : 'It holds a secret or a hidden character, so it cannot be approved here.';
  const whole = ASIDE_CHARS.map((chars) => layOut(text, chars, hidden)).find(medium.fits);
  if (whole) return whole;
  for (let chars = text.length; ; chars = Math.floor(chars * 0.9)) {
    const asideChars = Math.min(chars, ...ASIDE_CHARS);
    const short = layOut(
      cut(text, chars),
      asideChars,
      'It is too long to be shown whole, so it cannot be approved here.',
    );
    if (medium.fits(short)) return short;
    // What is left is the advice, whose commands may hold a key of any length.
    if (chars === 0) return { ...short, body: cut(short.body, 400) };
  }
}

const cut = (text: string, chars: number) =>
  text.length > chars ? `${text.slice(0, chars).replace(/\p{Cs}$/u, '')}…` : text;

function partsOf(matter: Matter, edit: string | undefined, medium: Medium): Parts {
  if (matter.kind === 'plain')
    return { title: matter.title, asides: [], text: matter.text, advice: [matter.advice ?? ''] };
  if (matter.kind === 'item') return partsOfItem(matter.item, edit, medium);
  const { ref, reason, hold } = matter.entry;
  const step = hold ? `step "${hold.step}"` : 'a step';
  return {
    title: `${matter.workflow}: did ${step} act?`,
    asides: [
      `It is unknown whether ${step} acted for ${displayKey(ref)}, so it was not repeated. Look before you answer.`,
    ],
    text: reason,
    advice: [`At the computer: ${resolveCommand(ref, '--done')}, or the same with --not-done`],
  };
}

function partsOfItem(item: InboxItem, edit: string | undefined, { takesReplies }: Medium): Parts {
  const { heading, takesEdit } = INBOX_KINDS[item.kind];
  const [headline, ...cautions] = item.title?.split('\n') ?? [];
  const isLong = headline !== undefined && headline.length > TITLE_CHARS / 2;
  const canAnswer = takesReplies && takesAnswer(item, 'answer');
  const lines = {
    origin: `Step "${item.step}" of ${item.runId}.`,
    files: item.files?.shown.length ? 'It comes with files, which the console shows.' : '',
    schema: item.schema && !wantsText(item) ? `The answer must be ${clip(schemaInWords(item.schema), 300)}.` : '',
    expiry: item.expiresAt ? `It waits until ${item.expiresAt.slice(0, 16).replace('T', ' ')} UTC.` : '',
    reply: canAnswer
      ? 'Reply to this to answer.'
      : takesReplies && takesEdit
        ? 'Reply to this with another text to edit it.'
        : '',
    command:
      edit === undefined
        ? `At the computer: ${item.command}`
        : 'This is your edit. The computer still shows the draft.',
  };
  return {
    title: [`${item.workflow}: ${heading}`, !isLong && headline]
      .filter(Boolean)
      .join(heading.endsWith('?') ? ' ' : ': '),
    asides: [isLong ? headline : '', ...cautions],
    about: item.about,
    text: edit ?? item.text,
    advice: Object.values(lines).filter(Boolean),
  };
}
