import { z } from 'zod';
import { PawlError } from '../protocol/errors.ts';
import { INBOX_KINDS, takesAnswer } from '../protocol/inbox-kinds.ts';
import { tool, valueArgument } from './tool.ts';

const item = z.string().describe('An id from pawl_inbox.');

const inbox = tool('pawl_inbox', {
  description:
    'What runs are waiting for, oldest first. Answer an item of kind "ask" with pawl_answer. The other kinds ' +
    'wait for the user: show them its text and its command.',
  effect: 'reads',
  input: { item: item.optional().describe('Only this item, to read a text that the list has cut.') },
  async run({ item }, { pawl }) {
    return { items: (await pawl.inbox()).filter(({ id }) => item === undefined || id === item) };
  },
});

const answer = tool('pawl_answer', {
  description: 'Answer an inbox item of kind "ask", which lets its run go on. The value must fit its schema, if any.',
  effect: 'acts',
  input: { item, value: valueArgument('The answer.') },
  async run({ item, value }, { pawl }) {
    const waiting = (await pawl.inbox()).find(({ id }) => id === item);
    if (waiting && !takesAnswer(waiting, 'answer')) {
      const { waitsFor } = INBOX_KINDS[waiting.kind];
      throw new PawlError('refused', `Item ${item} still waits for ${waitsFor} from the user: \`${waiting.command}\`.`);
    }
    return { item, runId: (await pawl.answer(waiting ?? item, value)).runId, answered: true };
  },
});

const approve = tool('pawl_approve', {
  description:
    'Approve a waiting draft, which its run then sends, or a repair, which is written into its file. The user has allowed you to.',
  effect: 'acts',
  input: { item, text: z.string().optional().describe('Replaces the draft.') },
  async run({ item, text }, { pawl }) {
    return { item, runId: (await pawl.approve(item, { text })).runId, approved: true };
  },
});

const reject = tool('pawl_reject', {
  description: 'Reject a waiting draft, question or repair. Later runs do not offer a rejected `dedup` item again.',
  effect: 'acts',
  input: { item },
  run: async ({ item }, { pawl }) => ({ item, runId: (await pawl.reject(item)).runId, rejected: true }),
});

const resolve = tool('pawl_resolve', {
  description:
    'Settle an unknown effect that pawl_status shows, after you have found out whether it happened. A wrong ' +
    '"done" loses the effect, and a wrong "not done" repeats it. The user has allowed you to.',
  effect: 'acts',
  input: { store: z.string(), key: z.string(), done: z.boolean().describe('Whether the effect happened.') },
  run: ({ store, key, done }, { pawl }) => pawl.ledger.resolve(store, key, { done }),
});

export const INBOX_TOOLS = [inbox, answer];
export const APPROVAL_TOOLS = [approve, reject];
export const RESOLVE_TOOLS = [resolve];
