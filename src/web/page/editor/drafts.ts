import { orUndefined } from '../../../protocol/errors.ts';
import { queries } from '../api.ts';
import { toast } from '../parts/toasts.tsx';
import { createStore } from '../store.ts';

/* Unsaved text is written to the browser's storage as it is typed. A file has one draft, which all tabs share. */

const PREFIX = 'pawl-draft';

export interface UnsavedText {
  text: string;
  /** What the file held when the editing began. */
  base: string;
}

const stored = createStore<Record<string, UnsavedText | undefined>>(
  Object.fromEntries(Object.keys(localStorage).map((key) => [key, load(key)])),
);
/** The keys of drafts that the storage had no room for. */
const unkept = new Set<string>();

function load(key: string): UnsavedText | undefined {
  const { text, base } = (key.startsWith(PREFIX) && orUndefined(() => JSON.parse(localStorage[key]))) || {};
  return typeof text === 'string' && typeof base === 'string' ? { text, base } : undefined;
}

function keep(key: string, draft: UnsavedText | undefined): void {
  stored.update((all) => ({ ...all, [key]: draft }));
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
    unkept.delete(key);
  } catch {
    if (!unkept.has(key)) toast('The browser has no room for this draft. Save it before you close the tab.', 'bad');
    unkept.add(key);
  }
}

addEventListener('storage', ({ key, newValue }) => {
  if (!key?.startsWith(PREFIX) || unkept.has(key)) return;
  stored.update((all) => ({ ...all, [key]: load(key) }));
  // The other tab may have saved it.
  if (newValue === null) void queries.invalidateQueries({ queryKey: ['readFile'] });
});

addEventListener('beforeunload', (event) => {
  if (unkept.size > 0) event.preventDefault();
});

export type Drafts = ReturnType<typeof useDrafts>;

/** One project's drafts. The storage belongs to the port, on which another project may be served tomorrow. */
export function useDrafts(projectKey: string) {
  const keyOf = (file: string) => `${PREFIX}\n${projectKey}\n${file}`;
  const own = Object.entries(stored.useValue()).filter(([key, draft]) => draft && key.startsWith(keyOf('')));
  return {
    keyOf,
    files: own.map(([key]) => key.slice(keyOf('').length)).sort(),
    get: (file: string) => stored.get()[keyOf(file)],
    put: (file: string, draft: UnsavedText) => keep(keyOf(file), draft),
    drop: (file: string) => keep(keyOf(file), undefined),
  };
}
