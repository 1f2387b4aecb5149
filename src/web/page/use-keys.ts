import { useLayoutEffect, useRef } from 'react';

export const MOD = /Mac|iPhone|iPad/.test(navigator.platform) ? '⌘' : 'Ctrl';

/** Shortcuts by `event.key`, or as `Mod+s` or `Mod+Shift+z`. One without `Mod` yields to a text field, and all yield to a dialog. */
export function useKeys(keys: Record<string, (() => void) | undefined>): void {
  const latest = useRef(keys);
  latest.current = keys;
  // The keys work from the first frame that shows their view.
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.altKey || event.isComposing || event.defaultPrevented || document.querySelector('dialog[open]')) return;
      const mod = event.ctrlKey || event.metaKey;
      const typing = (event.target as Element).closest?.('input, textarea, select, [contenteditable]');
      const action = mod ? latest.current[chordOf(event)] : !typing && latest.current[event.key];
      if (!action) return;
      event.preventDefault();
      // A key that is held down must not settle one item after another.
      if (!event.repeat || ['j', 'k', 'z', 'Z', 'y'].includes(event.key)) action();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}

/** Caps Lock changes a letter's `key`, and must not change what a chord does. */
const chordOf = ({ key, shiftKey }: KeyboardEvent) =>
  `Mod+${shiftKey ? 'Shift+' : ''}${key.length === 1 ? key.toLowerCase() : key}`;
