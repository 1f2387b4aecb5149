import { elementsIn, hasOwnText, isVisible, oneLine, textOf } from '../../project/chrome/page-reader/elements.ts';
import type { Sign } from '../messages.ts';
import { reconsider } from './channel.ts';
import { isEditor, purposeOf, textIn, visibleFields } from './fields.ts';

/* Compares the page ahead of a click or a key press with what it becomes. */

const MOST_PAGE_CHARS = 200_000;
const LONGEST_SIGN = 80;
/** How long a page gets to show what a click has done, unless the next gesture comes first. */
const REACTION_MS = 700;
const OVERLAY =
  'dialog, [role=dialog], [role=alertdialog], [aria-modal=true], [id*=cookie i], [class*=cookie i], [id*=consent i], [class*=consent i]';
const NEWS =
  '[role=status], [role=alert], [aria-live], [class*=success i], [class*=toast i], [class*=snackbar i], [class*=flash i], [class*=notification i]';

let fieldsAtLastClick = new Set<Element>();
let judgeLastClick: (() => void) | undefined;

// biome-ignore lint/performance/useDomNodeTextContent: only what a person sees counts
const pageText = () => (document.body?.innerText ?? '').slice(0, MOST_PAGE_CHARS);

export const isNewField = (field: Element) => !fieldsAtLastClick.has(field);

export function noteScene({ isInField = false } = {}) {
  const fields = visibleFields();
  if (!isInField) fieldsAtLastClick = new Set(fields);
  const filled = fields.filter((field) => textIn(field) !== '' && /^lines?$/.test(purposeOf(field)));
  return { pageText: pageText(), fieldTexts: filled.map(textIn) };
}

/** Tells pawl a moment later whether this click has closed a dialog, or changed the page at all. */
export function watchClick(element: Element, textBefore: string): void {
  const overlay = element.closest(OVERLAY);
  const judge = () => {
    if (overlay && !isVisible(overlay)) reconsider('closed-overlay');
    else if (pageText() !== textBefore) reconsider('changed-page');
  };
  judgeLastClick = judge;
  setTimeout(() => judgeLastClick === judge && endGesture(), REACTION_MS);
}

/** Call this ahead of reporting a gesture, since hindsight is about the last one. */
export function endGesture(): void {
  const judge = judgeLastClick;
  judgeLastClick = undefined;
  judge?.();
}

/** The new texts that the page would show for any row: a message of success, a line that was typed, or a control. */
export function newSigns(textBefore: string, typed: string[]): Sign[] {
  const before = oneLine(textBefore).toLowerCase();
  const ownWords = typed.flatMap((text) => text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? []);
  const signs = elementsIn().flatMap((element): Sign[] => {
    if (!hasOwnText(element) || isEditor(element) || element.matches('textarea, option')) return [];
    const text = textOf(element);
    const lower = text.toLowerCase();
    if (text.length > LONGEST_SIGN || !/\p{L}{2}/u.test(text) || before.includes(lower) || !isVisible(element))
      return [];
    if (typed.includes(text)) return [{ text, rank: 2 }];
    if (/\d|…|\.\.\./.test(text) || ownWords.some((word) => lower.includes(word))) return [];
    if (element.closest('a[href], button, [role=button]')) return [{ text, rank: 3 }];
    return element.closest(NEWS) ? [{ text, rank: 1 }] : [];
  });
  return signs.sort((a, b) => a.rank - b.rank || b.text.length - a.text.length).slice(0, 20);
}
