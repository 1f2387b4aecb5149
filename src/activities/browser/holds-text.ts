import type { FieldState } from './read-field.ts';

/* Whether a field holds a text, but for what it may fairly change: an editor its spacing, and a mask its marks and case. */

const MASK_MARKS = /[\s\p{Sc}'’()+,./:-]/gu;
/** A number, perhaps with its unit or currency. */
const AMOUNT = /^[\p{L}\p{Sc}\s]*([+−-]?)[\p{Sc}\s]*([\d.,][\d.,'’\s]*?)[\p{L}\p{Sc}\s%]*$/u;

export function holdsText({ kind, text: held, spacedText = held, isSpread }: FieldState, text: string): boolean {
  if (kind === 'textarea') return plain(held) === plain(text);
  if (kind === 'input') return held === text || fitsMask(plain(held), plain(text));
  const wanted = linesOf(text);
  return [held, spacedText]
    .map(linesOf)
    .some((lines) => (isSpread && wanted ? lines.includes(wanted) : lines === wanted));
}

/** Whether an editor holds the text's lines, with however many blank ones between them. */
export function holdsLines(state: FieldState, text: string): boolean {
  const tight = (loose: string) => loose.replace(/\s*\n\s*/g, '\n');
  return state.kind === 'editor' && holdsText({ ...state, text: tight(state.text) }, tight(text));
}

export const isNumber = (text: string) => valuesOf(text).length > 0;

const plain = (text: string) => text.normalize().replace(/\r\n?/g, '\n');

const linesOf = (text: string) =>
  plain(text)
    .replace(/\u200b|\ufeff|\ufe0f/g, '')
    .replace(/[^\S\n]+/g, ' ')
    .replace(/ ?\n ?/g, '\n')
    .trim();

function fitsMask(held: string, text: string): boolean {
  const bare = (marked: string) => marked.replace(MASK_MARKS, '').toLowerCase();
  const [meant, shown] = [valuesOf(text), valuesOf(held)];
  if (meant.length === 0) return bare(held) === bare(text);
  // Digits alone may become a date or a phone number, but an amount stays an amount.
  if (shown.length === 0) return !/^\s*[−-]|^[^.,]*\d[.,]\d+\D*$/.test(text) && bare(held) === bare(text);
  const lettersOf = (amount: string) => bare(amount).replace(/[\d−]/g, '');
  return meant.some((value) => shown.includes(value)) && lettersOf(held).includes(lettersOf(text));
}

/** What the text is worth, read with a decimal point and with a decimal comma: "1,250" is both 1250 and 1.25. */
function valuesOf(text: string): string[] {
  const [, sign = '', digits = ''] = AMOUNT.exec(text) ?? [];
  const readings = [/^(\d*|\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.(\d*))?$/, /^(\d*|\d{1,3}(?:\.\d{3})+)(?:,(\d*))?$/];
  return readings.flatMap((reading) => {
    const [isRead, whole = '', fraction = ''] = reading.exec(digits.replace(/['’\s]/g, '')) ?? [];
    if (!isRead || !/\d/.test(digits)) return [];
    return [`${/[−-]/.test(sign) ? '-' : ''}${whole.replace(/\D/g, '') || '0'}.${fraction.replace(/0+$/, '')}`];
  });
}
