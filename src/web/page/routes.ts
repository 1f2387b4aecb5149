import { useSyncExternalStore } from 'react';
import { orUndefined } from '../../protocol/errors.ts';

type View = '' | 'inbox' | 'ledger' | 'profiles' | 'workflow' | 'run' | 'edit' | 'record' | 'notices';

/** Routes lie in the fragment, so that a link keeps the token of the address. */
export const linkTo = (view: View, ...names: string[]) => `#/${[view, ...names].map(encodeURIComponent).join('/')}`;

export function go(view: View, ...names: string[]): void {
  location.hash = linkTo(view, ...names);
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
