import { type ChangeEvent, createContext, type KeyboardEvent, useContext, useRef } from 'react';
import type { InboxItem } from '../../../client/index.ts';
import { type Input, useAct } from '../api.ts';
import { useIsSeen } from '../deliberate.ts';
import { createStore } from '../store.ts';
import { useKeys } from '../use-keys.ts';

type SentAnswer = Input<'settle'>['answer'];

const PAST = { approve: 'Approved.', reject: 'Rejected.', answer: 'Answered.' };
const LABELS = { approve: 'approved', reject: 'rejected', answer: 'answered' };
const STORAGE_KEY = 'pawl-typed';

/** What has been typed, by the item's id. It outlasts a reload, but not the tab, since an answer may be private. */
export const typed = createStore<Record<string, string>>(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '{}'));

/** What this page did with each item, in a word, by the item's id. */
export const decisions = createStore<Record<string, string>>({});

function keepTyped(id: string, text: string | undefined): void {
  typed.update(({ [id]: _, ...others }) => (text === undefined ? others : { ...others, [id]: text }));
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(typed.get()));
}

/** The sending of a person's decision on the item that is shown. */
export function useSettling({ id, runId }: InboxItem, isGone: boolean) {
  const settle = useAct('settle', {
    showsError: true,
    onDone(_, { answer }) {
      decisions.update((all) => ({ ...all, [id]: LABELS[answer.kind] }));
      keepTyped(id, undefined);
      // The keys are for the next item now.
      if (document.activeElement instanceof HTMLTextAreaElement) document.activeElement.blur();
    },
  });
  const sent = settle.isPending || settle.isSuccess ? settle.variables.answer : undefined;
  const isOver = settle.isSuccess || (isGone && !settle.isPending);
  const busy = !useIsSeen() || sent !== undefined || isOver;
  return {
    busy,
    isOver,
    sent,
    outcome: settle.isSuccess ? PAST[settle.variables.answer.kind] : undefined,
    error: settle.error,
    send: (answer: SentAnswer) => busy || settle.mutate({ id, runId, answer }),
    clearError: () => settle.isError && settle.reset(),
  };
}

export const SettlingContext = createContext<ReturnType<typeof useSettling> | undefined>(undefined);

/** The text that a person writes for an item, and the sending of their decision. */
export function useReply({ id }: InboxItem, initial: string) {
  const settling = useContext(SettlingContext);
  if (!settling) throw new Error('An item is shown outside the inbox.');
  const { busy, send, sent, isOver, error, clearError } = settling;
  const field = useRef<HTMLTextAreaElement>(null);
  const kept = typed.useValue()[id];
  // What was sent is no longer kept, yet stays in its box.
  const text = kept ?? (sent && field.current?.value) ?? initial;
  const setText = (next: string) => {
    keepTyped(id, next === initial ? undefined : next);
    clearError();
  };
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
    readOnly: sent !== undefined || isOver,
    onChange: ({ target }: ChangeEvent<HTMLTextAreaElement>) => setText(target.value),
    onKeyDown: ({ key }: KeyboardEvent) => key === 'Escape' && field.current?.blur(),
  };
  return { text, setText, textarea, busy, send, reject, error };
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
