import type { Hide } from '../../../project/chrome/repair/remember-element.ts';
import { escapeRegex } from '../../../project/system/escape-regex.ts';
import type { Action } from '../action.ts';
import type { OwnTab } from '../own-tab.ts';

const TEXTS_KEPT = 200;
/** A page may cut a long text short, so its start stands for it and for all that follows. */
const START_CHARS = 16;
const ONE_TIME_CODE = /\d{6,}/g;

/** A page may show what an earlier step typed. */
const typedInto = new WeakMap<OwnTab, string[]>();

/** Takes out of a page's text the secrets, and what this step or one shortly before it types. */
export function hiderFor(tab: OwnTab, actions: Action[], mask: Hide): Hide {
  const texts = actions.flatMap((action) =>
    action.verb === 'fill' || action.verb === 'type' ? (action.text ?? []) : [],
  );
  const typed = [...new Set([...texts, ...(typedInto.get(tab) ?? [])])];
  typedInto.set(tab, typed.slice(0, TEXTS_KEPT));
  return hiderOf(typed, mask);
}

export function hiderOf(texts: string[], mask: Hide = (text) => text): Hide {
  const typed = texts
    .flatMap((text) => text.split('\n'))
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter(Boolean);
  let pattern: RegExp | undefined;
  return (text) => {
    const plain = mask(text).replace(ONE_TIME_CODE, '');
    if (typed.length === 0) return plain;
    pattern ??= new RegExp(
      typed
        .toSorted((a, b) => b.length - a.length)
        .map(patternFor)
        .join('|'),
      'giu',
    );
    return plain.replace(pattern, '');
  };
}

/** An address or an id spells a text with other marks between its words. */
function patternFor(text: string): string {
  const chars = [...text];
  const start = chars.slice(0, START_CHARS).join('');
  const words = start.match(/[\p{L}\p{N}]+/gu)?.join('(?:%20|[^\\p{L}\\p{N}])*');
  const spelled = words ?? escapeRegex(start);
  if (chars.length > START_CHARS) return `${spelled}.*`;
  // A few letters or digits are part of many a word.
  return chars.length > 3 ? spelled : `(?<![\\p{L}\\p{N}])${spelled}(?![\\p{L}\\p{N}])`;
}
