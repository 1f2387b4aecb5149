import { type ChangeEvent, type KeyboardEvent, useRef } from 'react';
import type { InboxItem } from '../../../client/index.ts';
import { type Input, useAct } from '../api.ts';
import { toast } from '../parts/toasts.tsx';
import { createStore } from '../store.ts';
import { useKeys } from '../use-keys.ts';

type SentAnswer = Input<'settle'>['answer'];

const PAST = { approve: 'Approved', reject: 'Rejected', answer: 'Answered' };

/** What has been typed is kept by the item's id, so that a look at another item loses nothing. */
const typed = createStore<Record<string, string>>({});

/** The text that a person writes for an item, and the sending of their decision. */
export function useReply({ id, runId }: InboxItem, initial: string) {
  const text = typed.useValue()[id] ?? initial;
  const setText = (next: string) => typed.update((all) => ({ ...all, [id]: next }));
  const field = useRef<HTMLTextAreaElement>(null);
  const settle = useAct('settle', { onDone: (_, { answer }) => toast(`${PAST[answer.kind]}.`) });
  const busy = settle.isPending || settle.isSuccess;
  const send = (answer: SentAnswer) => busy || settle.mutate({ id, runId, answer });
  const reject = () => send({ kind: 'reject' });

  useKeys({
    r: reject,
    e() {
      field.current?.focus();
      field.current?.setSelectionRange(text.length, text.length);
    },
  });
  const textarea = {
    ref: field,
    value: text,
    dir: 'auto',
    readOnly: busy,
    onChange: ({ target }: ChangeEvent<HTMLTextAreaElement>) => setText(target.value),
    onKeyDown: ({ key }: KeyboardEvent) => key === 'Escape' && field.current?.blur(),
  };
  return { text, setText, textarea, busy, send, reject };
}

/** An item's title, whose first line is the heading. */
export function Title({ text }: { text: string }) {
  const [first, ...rest] = text.split('\n');
  return (
    <hgroup className="prose">
      <h2>{first}</h2>
      {rest.length > 0 && <p>{rest.join('\n')}</p>}
    </hgroup>
  );
}
