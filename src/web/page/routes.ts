import { useSyncExternalStore } from 'react';
import { orUndefined } from '../../protocol/errors.ts';

type View = '' | 'inbox' | 'ledger' | 'profiles' | 'workflow' | 'run' | 'edit' | 'record' | 'notices';

export const linkTo = (view: View, ...names: string[]) => `#/${[view, ...names].map(encodeURIComponent).join('/')}`;

let moves = 0;
addEventListener('hashchange', () => moves++);
let isLate = false;

export function go(view: View, ...names: string[]): void {
  if (!isLate) location.hash = linkTo(view, ...names);
}

/** Yields a runner for the sequel of an action that begins now. In it `go` does nothing if the user has moved on. */
export function fromThisView(): (sequel: () => void) => void {
  const movesAtStart = moves;
  return (sequel) => {
    isLate = moves !== movesAtStart;
    try {
      sequel();
    } finally {
      isLate = false;
    }
  };
}

function subscribe(onChange: () => void) {
  addEventListener('hashchange', onChange);
  return () => removeEventListener('hashchange', onChange);
}

/** The view, then the names that it takes. */
export function useRoute(): string[] {
  const parts = useSyncExternalStore(subscribe, () => location.hash)
    .slice('#/'.length)
    .split('/');
  return orUndefined(() => parts.map(decodeURIComponent)) ?? parts;
}
