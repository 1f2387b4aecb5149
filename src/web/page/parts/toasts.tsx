import { X } from 'lucide-react';
import { createStore } from '../store.ts';
import { IconButton } from './icon-button.tsx';
import { Prose } from './text.tsx';

type Tone = 'good' | 'bad';

const GOOD_NEWS_MS = 3000;

const toasts = createStore<{ text: string; tone: Tone }[]>([]);
export const dismiss = (text: string) => toasts.update((all) => all.filter((each) => each.text !== text));

/** Bad news stays until it is dismissed. */
export function toast(text: string, tone: Tone = 'good'): void {
  dismiss(text);
  toasts.update((all) => [...all, { text, tone }]);
  if (tone === 'good') setTimeout(() => dismiss(text), GOOD_NEWS_MS);
}

export function Toasts() {
  return (
    <div className="toasts" role="status">
      {toasts.useValue().map(({ text, tone }) => (
        <div key={text} className={`toast ${tone}`}>
          <Prose text={text} />
          <IconButton label="Dismiss" Icon={X} onClick={() => dismiss(text)} />
        </div>
      ))}
    </div>
  );
}
