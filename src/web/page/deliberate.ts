import { type KeyboardEvent, type MouseEvent, useEffect, useState } from 'react';

/** A press that comes this soon after something appeared was meant for what stood there before. */
const SEEING_MS = 500;

/** Whether the component has been on the screen for long enough to be seen. */
export function useIsSeen(): boolean {
  const [isSeen, setSeen] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSeen(true), SEEING_MS);
    return () => clearTimeout(timer);
  }, []);
  return isSeen;
}

/** Props for a button, or for what holds buttons, so that a second click of a double and a held Enter press none. */
export const DELIBERATE = {
  onClickCapture(event: MouseEvent) {
    if (event.detail < 2 || !(event.target as Element).closest('button')) return;
    event.preventDefault();
    event.stopPropagation();
  },
  onKeyDownCapture(event: KeyboardEvent) {
    if (event.repeat && event.key === 'Enter' && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
  },
};
