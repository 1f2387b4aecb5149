import { shellCommand } from './shell-command.ts';
import type { Value } from './value.ts';

/** What a person says to settle an inbox item. */
export type Answer =
  | { kind: 'approve'; text?: string }
  | { kind: 'reject' }
  | { kind: 'answer'; value: Value }
  | { kind: 'login' }
  | { kind: 'environment' };

interface KindOfItem {
  /** The answers that settle such an item. */
  answers: Answer['kind'][];
  /** Set if the other items of an `each` go on while one waits here. A missing login would stop them all alike. */
  letsOthersGoOn?: true;
  /** Set if its text is a draft, which a person may rewrite before approving it. */
  takesEdit?: true;
  /** What to type to settle one. */
  command(item: { id: string; platform?: string; practice?: boolean }): string;
  /** Completes "The step needs …", in a run's log and notices. */
  needs: string;
  /** Completes "The workflow waits for …". */
  waitsFor: string;
  /** Stands above an item that has no title, in the terminal. */
  heading: string;
  /** Labels an item in the console's list. */
  noun: string;
}

const KINDS = {
  approve: {
    answers: ['approve', 'reject'],
    letsOthersGoOn: true,
    takesEdit: true,
    command: ({ id }) => `pawl approve ${id}`,
    needs: 'approval',
    waitsFor: 'approval',
    heading: 'Approve?',
    noun: 'draft',
  },
  ask: {
    answers: ['answer', 'reject'],
    letsOthersGoOn: true,
    command: ({ id }) => `pawl answer ${id} VALUE`,
    needs: 'an answer',
    waitsFor: 'an answer',
    heading: 'Question',
    noun: 'question',
  },
  repair: {
    answers: ['approve', 'reject'],
    command: ({ id }) => `pawl approve ${id}`,
    needs: 'a repair',
    waitsFor: 'a repair',
    heading: 'Repair?',
    noun: 'repair',
  },
  login: {
    answers: ['login'],
    command: ({ platform = '', practice }) =>
      shellCommand('pawl', 'login', platform, ...(practice ? ['--practice'] : [])),
    needs: 'login',
    waitsFor: 'a login',
    heading: 'Needs login',
    noun: 'login',
  },
  environment: {
    answers: ['environment'],
    command: ({ id }) => `pawl supply ${id}`,
    needs: "its shell's variables",
    waitsFor: "its shell's variables",
    heading: 'Needs variables',
    noun: 'variables',
  },
} satisfies Record<string, KindOfItem>;

export type InboxKind = keyof typeof KINDS;

/** Each kind also has a view in the console, `web/page/inbox/inbox.tsx`, which TypeScript asks for. */
export const INBOX_KINDS: Record<InboxKind, KindOfItem> = KINDS;

export const takesAnswer = ({ kind }: { kind: InboxKind }, answer: Answer['kind']) =>
  INBOX_KINDS[kind].answers.includes(answer);
